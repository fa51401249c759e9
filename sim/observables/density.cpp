#include "sim/observables/geometry.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"
#include "sim/observables/series_probe.hpp"

namespace mote {
namespace {

class DensityProbe final : public SeriesProbe {
 public:
  DensityProbe(const ObservableConfig& settings, Replica replica) : settings_(settings), replica_(replica) {
    const std::vector<int32_t> tags = members_of(replica.system(), settings.group);
    mass_ = replica.slice().exact_sum(tags.size(), [&](size_t k) { return replica.system().mass[tags[k]]; });
    count_ = static_cast<double>(replica.slice().sum(tags.size()));
  }

 private:
  Named<double> measure() override {
    const double volume = observed_volume(settings_, replica_.box());
    Named<double> row = {{"density", mass_ / volume}, {"number_density", count_ / volume}};
    if (const std::optional<SiScales>& si = replica_.units().si)
      row.emplace_back("grams_per_cm3", mass_ / volume * si->mass / std::pow(si->length, 3) / 1000);
    return row;
  }

  const ObservableConfig& settings_;
  Replica replica_;
  double mass_ = 0, count_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_density(const ObservableConfig& settings, Replica replica) {
  return std::make_unique<DensityProbe>(settings, replica);
}

}  // namespace mote
