#include "kernels/observe/registry.hpp"
#include "sim/observables/binned_probe.hpp"
#include "sim/observables/geometry.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"

namespace mote {
namespace {

constexpr std::array slab_columns = {"position", "number_density", "density", "vx", "vy",
                                     "vz",       "temperature"};

/// Enough that a copy never takes more terms than FixedPointSums has room for.
int32_t copies_of_slabs(int32_t particles, int32_t bins) {
  return std::max(divide_up(particles, 1 << 22), std::min({128, divide_up(particles, 256), 32768 / bins}));
}

class AxisProfile final : public BinnedProbe {
 public:
  AxisProfile(const ObservableConfig& settings, Replica replica)
      : BinnedProbe(settings.bins.value(), slab_columns.size()),
        settings_(settings),
        replica_(replica),
        selection_(replica, members_of(replica.system(), settings.group)),
        copies_(copies_of_slabs(std::max(1, replica.count()), bins())),
        totals_(replica.device(), static_cast<size_t>(bins()) * SumSlabs::quantities),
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
    replica_.device().observe(
        replica_.count(),
        SumSlabs{replica_.view(), selection_.members(), axis, settings_.min ? in_edges(low) : 0,
                 settings_.max ? in_edges(high) : 1, bins(), copies_, sums});
    replica_.device().observe(static_cast<int32_t>(totals_.size()), FoldSums{sums, totals_.span()});
    const std::vector<double> totals = replica_.slice().sums(totals_.download());
    const double thickness = (high - low) / bins();
    for (int32_t bin = 0; bin < bins(); ++bin) {
      add(bin, position, low + (bin + 0.5) * thickness);
      add_slab(bin, std::span(totals).subspan(static_cast<size_t>(bin) * SumSlabs::quantities),
               observed_volume(settings_, box) * thickness / box.size[axis]);
    }
  }

  void add_slab(int32_t bin, std::span<const double> sums, double volume) {
    const double count = sums[0];
    const double mass = sums[1];
    const Vec3d momentum{sums[2], sums[3], sums[4]};
    add(bin, number_density, count / volume);
    add(bin, density, mass / volume);
    if (mass == 0) return;
    for (int axis = 0; axis < 3; ++axis) add(bin, velocity + axis, momentum[axis] / mass);
    if (count < 2) return;
    const Units& units = replica_.units();
    add(bin, temperature,
        (sums[5] - norm2(momentum) / mass) * units.mv2_to_energy / (3 * (count - 1) * units.boltzmann));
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

}  // namespace

std::unique_ptr<Probe> make_profile(const ObservableConfig& settings, Replica replica) {
  return std::make_unique<AxisProfile>(settings, replica);
}

}  // namespace mote
