#include "kernels/observe/registry.hpp"
#include "sim/observables/cell_list.hpp"
#include "sim/observables/particle_fields.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"
#include "sim/observables/series_probe.hpp"

namespace mote {
namespace {

class StructureCounts final : public SeriesProbe {
 public:
  StructureCounts(const ObservableConfig& settings, const Engine& engine)
      : engine_(engine),
        selection_(engine.device(), engine.system().size(), members_of(engine.system(), settings.group)),
        list_(engine.device(), engine.system().size()),
        codes_(engine.device(), engine.system().size()) {}

 private:
  Named<double> measure() override {
    queue_structures(engine_, list_, codes_.span());
    const Totals counts = engine_.device().observe_totals(
        engine_.system().size(), CountStructures{selection_.members(), codes_.span()});
    return {{"other", counts[0]},
            {"fcc", counts[1]},
            {"hcp", counts[2]},
            {"bcc", counts[3]},
            {"icosahedral", counts[4]}};
  }

  const Engine& engine_;
  Selection selection_;
  CellList list_;
  Buffer<double> codes_;
};

}  // namespace

std::unique_ptr<Probe> make_structure_counts(const ObservableConfig& settings, const Engine& engine) {
  return std::make_unique<StructureCounts>(settings, engine);
}

}  // namespace mote
