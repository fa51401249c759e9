#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/series_observable.hpp"
#include "sim/observables/transport/transport_checks.hpp"
#include "sim/observables/transport/transport_units.hpp"

namespace mote {
namespace {

class HeatCurrentObservable final : public SeriesObservable {
 public:
  HeatCurrentObservable(const ObservableConfig& settings, const Config& config, Replica replica)
      : settings_(settings), config_(config), replica_(replica) {}

 private:
  Named<double> measure(const SampleContext& sampling) override {
    const Vec3d current = replica_.heat_current();
    Named<double> row = {
        {"heat_current_x", current.x}, {"heat_current_y", current.y}, {"heat_current_z", current.z}};
    if (std::ranges::none_of(config_.run,
                             [](const StageConfig& stage) { return stage.heat_drive.has_value(); }))
      return row;
    const StageConfig& stage = config_.run[sampling.stage];
    double& conductivity = row.emplace_back("conductivity", NAN).second;
    if (stage.heat_drive) {
      const double temperature =
          stage.thermostat.value().temperature.at(sampling.clock.ramps().share(sampling.now.step));
      conductivity = dot(current, *stage.heat_drive) / norm2(*stage.heat_drive) /
                     (temperature * observed_volume(settings_, replica_.box())) *
                     conductivity_unit(replica_.units());
    }
    return row;
  }

  const ObservableConfig& settings_;
  const Config& config_;
  Replica replica_;
};

}  // namespace

void add_heat_current(ObservableKinds& kinds) {
  kinds.push_back({.name = "heat_current",
                   .output = ObservableOutput::series,
                   .keys = "area volume",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = check_heat_current,
                   .device_bytes = heat_current_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<HeatCurrentObservable>});
}

}  // namespace mote
