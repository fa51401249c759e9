#include <fmt/format.h>

#include "kernels/observe/histograms.hpp"
#include "kernels/observe/slabs.hpp"
#include "sim/engine/cluster_tables.hpp"
#include "sim/observables/common/binned_observable.hpp"
#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/selection.hpp"

namespace mote {
namespace {

constexpr std::array slab_columns = {"position", "number_density", "density", "vx", "vy",
                                     "vz",       "temperature"};

/// There must be enough copies that none takes more terms than FixedPointSums has room for.
int32_t copies_of_slabs(int32_t particles, int32_t bins) {
  return std::max(divide_up(particles, 1 << 22), std::min({128, divide_up(particles, 256), 32768 / bins}));
}

/// A profile runs from `min` to `max`, or else between the box's faces.
std::array<double, 2> profile_range(const ObservableConfig& settings, const Box& box) {
  const auto axis = static_cast<int>(settings.axis.value());
  return {settings.min.value_or(box.origin[axis]), settings.max.value_or(box.origin[axis] + box.size[axis])};
}

class AxisProfile final : public BinnedObservable {
 public:
  AxisProfile(const ObservableConfig& settings, Replica replica)
      : BinnedObservable(settings.bins.value(), slab_columns.size()),
        settings_(settings),
        replica_(replica),
        selection_(replica, members_of(replica.system(), settings.group)),
        copies_(copies_of_slabs(std::max(1, replica.count()), bins())),
        totals_(replica.device(), static_cast<size_t>(bins()) * Slabs::quantities),
        words_(replica.device(), totals_.size() * copies_ * FixedPointSums::planes) {}

  Named<Estimate> estimates() const override { return {}; }

 private:
  enum Quantity : size_t { position, number_density, density, velocity, temperature = velocity + 3 };

  void sample() override {
    const Box& box = replica_.box();
    const auto axis = static_cast<int>(settings_.axis.value());
    const auto [low, high] = profile_range(settings_, box);
    const auto in_edges = [&](double at) { return (at - box.origin[axis]) / box.size[axis]; };
    const FixedPointSums sums{words_.data(), totals_.size() * copies_};
    words_.zero();
    sum({replica_.whole_view(), replica_.index(), selection_.members(), replica_.motion().rules_for_output(),
         replica_.system().dimensions, axis, settings_.min ? in_edges(low) : 0,
         settings_.max ? in_edges(high) : 1, bins(), copies_, sums});
    replica_.device().for_each({}, static_cast<int32_t>(totals_.size()), FoldSums{sums, totals_.span()});
    const std::vector<double> totals = replica_.id_range().allreduce_sums(totals_.download());
    const double thickness = (high - low) / bins();
    for (int32_t bin = 0; bin < bins(); ++bin) {
      add(bin, position, low + (bin + 0.5) * thickness);
      add_slab(bin, std::span(totals).subspan(static_cast<size_t>(bin) * Slabs::quantities),
               observed_volume(settings_, box) * thickness / box.size[axis]);
    }
  }

  void sum(const Slabs& slabs) const {
    const ClusterTables* tables = replica_.clusters();
    if (tables == nullptr) return replica_.device().for_each({}, replica_.count(), SumSlabs{slabs});
    tables->for_each_shape([&]<class Shape>(const Clusters<Shape>& clusters) {
      replica_.device().for_each({}, static_cast<int32_t>(clusters.shapes.size()) * clusters.team_size,
                                 SumClusterSlabs<Shape>{slabs, clusters});
    });
  }

  void add_slab(int32_t bin, std::span<const double> sums, double volume) {
    const auto vector_at = [&](size_t first) { return Vec3d{sums[first], sums[first + 1], sums[first + 2]}; };
    const double mass = sums[Slabs::mass];
    add(bin, number_density, sums[Slabs::count] / volume);
    add(bin, density, mass / volume);
    if (mass == 0) return;
    for (int axis = 0; axis < 3; ++axis) add(bin, velocity + axis, vector_at(Slabs::momentum)[axis] / mass);
    const double free_mass = sums[Slabs::free_mass];
    const double degrees = free_mass > 0 ? sums[Slabs::degrees] - sums[Slabs::flow_degrees] / free_mass : 0;
    if (degrees < 0.5) return;
    const Units& units = replica_.units();
    const double motion = sums[Slabs::motion] - norm2(vector_at(Slabs::free_momentum)) / free_mass;
    add(bin, temperature, motion * units.mv2_to_energy / (degrees * units.boltzmann));
  }

  Named<double> row_of(int32_t bin) const override {
    Named<double> row = {
        {std::string(1, "xyz"[static_cast<int>(settings_.axis.value())]), average(bin, position).mean}};
    for (size_t quantity = number_density; quantity < slab_columns.size(); ++quantity)
      add_with_error(row, slab_columns.at(quantity), average(bin, quantity));
    return row;
  }

  const ObservableConfig& settings_;
  Replica replica_;
  Selection selection_;
  int32_t copies_;
  Buffer<double> totals_;
  Buffer<uint64_t> words_;
};

void complete_profile(const ObservableDraft& draft) {
  draft.settings.bins = draft.settings.bins.value_or(50);
  draft.settings.axis = draft.settings.axis.value_or(Axis::z);
}

void check_profile(const ObservableCheck& check) {
  check.refuse_if(!check.system.has_box, "kind", "this needs a box; give box.size");
  const std::array<double, 2> range = profile_range(check.settings, check.box);
  check.refuse_if(range[0] >= range[1], check.settings.min ? "min" : "max",
                  fmt::format("the profile would run from {:g} down to {:g}", range[0], range[1]));
}

}  // namespace

void add_profile(ObservableKinds& kinds) {
  kinds.push_back({.name = "profile",
                   .output = ObservableOutput::bins,
                   .keys = "group axis bins min max area volume",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = complete_profile,
                   .check = check_profile,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<AxisProfile>});
}

}  // namespace mote
