#include "kernels/observe/chains.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"
#include "sim/observables/structure/chain_layout.hpp"

namespace mote {
namespace {

class ChainSize final : public SeriesObservable {
 public:
  ChainSize(const ChainLayout& layout, Replica replica)
      : replica_(replica),
        selection_(replica, layout.tags),
        chains_(replica.device(), layout.chains),
        parents_(replica.device(), layout.parents),
        beads_(replica.device(), layout.tags.size()) {}

 private:
  Named<double> measure() override {
    Device& device = replica_.device();
    const auto chains = static_cast<int32_t>(chains_.size());
    device.for_each({}, replica_.count(), GatherBeads{replica_.view(), selection_.members(), beads_.span()});
    device.for_each({}, chains, JoinChains{replica_.box(), chains_.span(), parents_.span(), beads_.span()});
    const Totals sums = observed_totals(replica_, chains, SumChainSizes{chains_.span(), beads_.span()});
    const double gyration2 = sums[0] / static_cast<double>(replica_.id_range().allreduce_sum(chains));
    const double end_to_end2 = sums[2] > 0 ? sums[1] / sums[2] : Estimate{}.mean;
    return {{"gyration_radius", std::sqrt(gyration2)},
            {"end_to_end", std::sqrt(end_to_end2)},
            {"gyration_radius_squared", gyration2},
            {"end_to_end_squared", end_to_end2}};
  }

  Replica replica_;
  Selection selection_;
  Buffer<ChainSpan> chains_;
  Buffer<int32_t> parents_;
  Buffer<ChainBead> beads_;
};

std::unique_ptr<Observable> make_chain_size(const ObservableConfig& settings, const Config& /*config*/,
                                            const Replica& replica) {
  const System& system = replica.system();
  return std::make_unique<ChainSize>(lay_out_chains(system, members_of(system, settings.group)), replica);
}

void check_chains(const ObservableCheck& check) {
  const ChainLayout layout = lay_out_chains(check.system, members_of(check.system, check.settings.group));
  check.refuse_if(check.is_so_everywhere(layout.chains.empty()), check.settings.group ? "group" : "kind",
                  "chain_size needs a molecule of two or more particles, and there is none");
}

double chain_size_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/,
                        const System& system) {
  return static_cast<double>(sizeof(ChainBead) + 2 * sizeof(int32_t)) * system.size();
}

}  // namespace

void add_chain_size(ObservableKinds& kinds) {
  kinds.push_back({.name = "chain_size",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = true,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = check_chains,
                   .device_bytes = chain_size_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_chain_size});
}

}  // namespace mote
