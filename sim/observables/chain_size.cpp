#include "kernels/observe/registry.hpp"
#include "sim/observables/chain_layout.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"
#include "sim/observables/series_probe.hpp"

namespace mote {
namespace {

class ChainSize final : public SeriesProbe {
 public:
  ChainSize(const ChainLayout& layout, const Engine& engine)
      : engine_(engine),
        selection_(engine.device(), engine.system().size(), layout.tags),
        chains_(engine.device(), layout.chains),
        parents_(engine.device(), layout.parents),
        beads_(engine.device(), layout.tags.size()) {}

 private:
  Named<double> measure() override {
    Device& device = engine_.device();
    const Particles& particles = engine_.particles();
    const auto chains = static_cast<int32_t>(chains_.size());
    device.observe(particles.per_replica(),
                   GatherBeads{particles.view(), selection_.members(), beads_.span()});
    device.observe(chains, JoinChains{particles.box(0), chains_.span(), parents_.span(), beads_.span()});
    const Totals sums = device.observe_totals(chains, SumChainSizes{chains_.span(), beads_.span()});
    const double gyration2 = sums[0] / chains;
    const double end_to_end2 = sums[2] > 0 ? sums[1] / sums[2] : Estimate{}.mean;
    return {{"gyration_radius", std::sqrt(gyration2)},
            {"end_to_end", std::sqrt(end_to_end2)},
            {"gyration_radius_squared", gyration2},
            {"end_to_end_squared", end_to_end2}};
  }

  const Engine& engine_;
  Selection selection_;
  Buffer<ChainSpan> chains_;
  Buffer<int32_t> parents_;
  Buffer<ChainBead> beads_;
};

}  // namespace

std::unique_ptr<Probe> make_chain_size(const ObservableConfig& settings, const Engine& engine) {
  const System& system = engine.system();
  return std::make_unique<ChainSize>(lay_out_chains(system, members_of(system, settings.group)), engine);
}

}  // namespace mote
