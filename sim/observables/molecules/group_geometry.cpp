// Distances, angles and torsions between groups' centres of mass.
#include "kernels/restraints/center_coordinate.hpp"
#include "sim/base/rotation.hpp"
#include "sim/molecules/group_atoms.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {

namespace {

class GroupGeometry final : public SeriesObservable {
 public:
  GroupGeometry(const ObservableConfig& settings, Replica replica)
      : replica_(replica), mask_(mask_of(settings.axes)) {
    for (const std::string& name : settings.groups.value())
      groups_.emplace_back(replica.system(), members_of(replica.system(), name));
  }

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
    const State state = replica_.state();
    const auto centers =
        mapped(groups_, [&](const GroupAtoms& group) { return group.collective_center(state); });
    std::array<Vec3d, 4> at{};
    std::ranges::copy(centers, at.begin());
    const double value = CenterCoordinate(at, static_cast<int32_t>(centers.size()), mask_, state.box).value;
    if (centers.size() == 2) return {{"distance", value}};
    if (centers.size() == 3) return {{"angle", degrees_of(value)}};
    // Only the means of the last two make sense for a torsion that passes 180 degrees.
    return {{"torsion", degrees_of(value)}, {"cosine", std::cos(value)}, {"sine", std::sin(value)}};
  }

  Replica replica_;
  Vec3d mask_;
  std::vector<GroupAtoms> groups_;
};

template <size_t Count>
void require_groups(const ObservableDraft& draft) {
  draft.refuse_if(!draft.settings.groups || draft.settings.groups->size() != Count, "",
                  "'groups' must name " + std::to_string(Count) + " groups");
  draft.refuse_if(draft.settings.axes && draft.settings.axes->empty(), "axes", "give at least one axis");
}

}  // namespace

void add_group_geometry(ObservableKinds& kinds) {
  const auto add = [&](const char* name, const char* keys, ObservableKind::Complete complete) {
    kinds.push_back({.name = name,
                     .output = ObservableOutput::series,
                     .keys = keys,
                     .needs_molecules = false,
                     .needs_three_dimensions = true,
                     .complete = complete,
                     .check = nullptr,
                     .device_bytes = nullptr,
                     .checkpoint_bytes = nullptr,
                     .make = make_observable<GroupGeometry>});
  };
  add("distance", "groups axes", require_groups<2>);
  add("angle", "groups", require_groups<3>);
  add("torsion", "groups", require_groups<4>);
}

}  // namespace mote
