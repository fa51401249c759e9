#include "sim/observables/cell_list.hpp"
#include "sim/observables/particle_fields.hpp"
#include "sim/observables/probes.hpp"
#include "sim/observables/selection.hpp"
#include "sim/observables/series_probe.hpp"
#include "sim/observables/totals.hpp"

namespace mote {
namespace {

class StructureCounts final : public SeriesProbe {
 public:
  StructureCounts(const ObservableConfig& settings, Replica replica)
      : replica_(replica),
        selection_(replica, members_of(replica.system(), settings.group)),
        list_(replica.device(), replica.system().size()),
        codes_(replica.device(), replica.system().size()) {}

 private:
  Named<double> measure() override {
    queue_structures(replica_, list_, codes_.span());
    const Totals counts = observed_totals(replica_, replica_.system().size(),
                                          CountStructures{selection_.members(), codes_.span()});
    Named<double> named;
    for (int code = 0; code < std::ssize(local_structure_names); ++code)
      named.emplace_back(local_structure_names.at(code), counts[code]);
    return named;
  }

  Replica replica_;
  Selection selection_;
  CellList list_;
  Buffer<double> codes_;
};

}  // namespace

std::unique_ptr<Probe> make_structure_counts(const ObservableConfig& settings, Replica replica) {
  return std::make_unique<StructureCounts>(settings, replica);
}

}  // namespace mote
