// The size and the shape of one group.
#include <set>
#include "sim/molecules/group_atoms.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"
#include "sim/observables/molecules/superposition.hpp"

namespace mote {

namespace {

class Rmsd final : public SeriesObservable {
 public:
  Rmsd(const ObservableConfig& settings, Replica replica)
      : Rmsd(replica, members_of(replica.system(), settings.group),
             members_of(replica.system(), settings.fit ? settings.fit : settings.group)) {}

 private:
  Rmsd(Replica replica, std::vector<int32_t> measured, std::vector<int32_t> fitted)
      : replica_(replica),
        measured_(replica.system(), std::move(measured)),
        fitted_(replica.system(), std::move(fitted)) {}

  /// The measured atoms are taken in their image nearest the fitted ones at the start.
  std::vector<Vec3d> measured_in(const State& state) const {
    const Vec3d shift = state.box.shift(image_);
    return mapped(measured_.collective_positions(state), [&](Vec3d position) { return position - shift; });
  }

  Named<double> measure(const SampleContext& /*sampling*/) override {
    const State state = replica_.state();
    const Superposition fit(fitted_.collective_positions(state), fitted_at_start_, fitted_.members());
    const std::vector<Vec3d> positions = measured_in(state);
    double sum = 0;
    for (size_t k = 0; k < positions.size(); ++k)
      sum += measured_.members()[k].weight * norm2(fit(positions[k]) - measured_at_start_[k]);
    return {{"rmsd", std::sqrt(sum)}};
  }

  Replica replica_;
  GroupAtoms measured_, fitted_;
  const State& start_ = replica_.system().state;
  Vec3i image_ =
      start_.box.nearest_image(measured_.collective_center(start_) - fitted_.collective_center(start_));
  std::vector<Vec3d> measured_at_start_ = measured_in(start_),
                     fitted_at_start_ = fitted_.collective_positions(start_);
};

class GyrationRadius final : public SeriesObservable {
 public:
  GyrationRadius(const ObservableConfig& settings, Replica replica)
      : replica_(replica), atoms_(replica.system(), members_of(replica.system(), settings.group)) {}

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
    const State state = replica_.state();
    const Vec3d center = atoms_.collective_center(state);
    const std::vector<Vec3d> positions = atoms_.collective_positions(state);
    double sum = 0;
    for (size_t k = 0; k < positions.size(); ++k)
      sum += atoms_.members()[k].weight * norm2(positions[k] - center);
    return {{"gyration_radius", std::sqrt(sum)}};
  }

  Replica replica_;
  GroupAtoms atoms_;
};

/// Counts the molecules that have an atom in the group.
int64_t count_lipids(const ObservableConfig& settings, const System& system) {
  std::set<int64_t> molecules;
  for (const int32_t tag : members_of(system, settings.group))
    molecules.insert(system.molecule.empty() ? 0 : system.molecule[tag]);
  molecules.erase(0);
  return system.id_range.allreduce_sum(molecules.size());
}

class AreaPerLipid final : public SeriesObservable {
 public:
  AreaPerLipid(const ObservableConfig& settings, Replica replica)
      : replica_(replica), lipids_(static_cast<double>(count_lipids(settings, replica.system()))) {}

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
    return {{"area_per_lipid", 2 * replica_.box().size.x * replica_.box().size.y / lipids_}};
  }

  Replica replica_;
  double lipids_;
};

void require_group(const ObservableDraft& draft) {
  draft.refuse_if(!draft.settings.group, "", "the key 'group' is required");
}

void check_bilayer(const ObservableCheck& check) {
  check.refuse_if(!check.box.periodic(0) || !check.box.periodic(1), "kind",
                  "a bilayer needs a box that is periodic along x and y");
  check.refuse_if(count_lipids(check.settings, check.system) == 0, "group", "the group has no molecules");
}

}  // namespace

void add_group_shapes(ObservableKinds& kinds) {
  kinds.push_back({.name = "rmsd",
                   .output = ObservableOutput::series,
                   .keys = "group fit",
                   .needs_molecules = false,
                   .needs_three_dimensions = true,
                   .complete = nullptr,
                   .check = nullptr,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<Rmsd>});
  kinds.push_back({.name = "gyration_radius",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = false,
                   .needs_three_dimensions = true,
                   .complete = nullptr,
                   .check = nullptr,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<GyrationRadius>});
  kinds.push_back({.name = "area_per_lipid",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = true,
                   .needs_three_dimensions = true,
                   .complete = require_group,
                   .check = check_bilayer,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<AreaPerLipid>});
}

}  // namespace mote
