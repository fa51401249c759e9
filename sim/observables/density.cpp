#include "sim/observables/geometry.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"
#include "sim/observables/series_probe.hpp"

namespace mote {
namespace {

class DensityProbe final : public SeriesProbe {
 public:
  DensityProbe(const ObservableConfig& settings, const Engine& engine)
      : settings_(settings), engine_(engine) {
    for (const int32_t tag : members_of(engine.system(), settings.group)) {
      mass_ += engine.system().mass[tag];
      ++count_;
    }
  }

 private:
  Named<double> measure() override {
    const double volume = observed_volume(settings_, engine_.particles().box(0));
    Named<double> row = {{"density", mass_ / volume}, {"number_density", count_ / volume}};
    if (const std::optional<SiScales>& si = engine_.units().si)
      row.emplace_back("grams_per_cm3", mass_ / volume * si->mass / std::pow(si->length, 3) / 1000);
    return row;
  }

  const ObservableConfig& settings_;
  const Engine& engine_;
  double mass_ = 0, count_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_density(const ObservableConfig& settings, const Engine& engine) {
  return std::make_unique<DensityProbe>(settings, engine);
}

}  // namespace mote
