#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

class DensityObservable final : public SeriesObservable {
 public:
  DensityObservable(const ObservableConfig& settings, Replica replica)
      : settings_(settings), replica_(replica) {
    const std::vector<int32_t> tags = members_of(replica.system(), settings.group);
    mass_ = replica.id_range().allreduce_exact_sum(tags.size(),
                                                   [&](size_t k) { return replica.system().mass[tags[k]]; });
    count_ = static_cast<double>(replica.id_range().allreduce_sum(tags.size()));
  }

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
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

void add_density(ObservableKinds& kinds) {
  kinds.push_back({.name = "density",
                   .output = ObservableOutput::series,
                   .keys = "group area volume",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = nullptr,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<DensityObservable>});
}

}  // namespace mote
