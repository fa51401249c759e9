#include "kernels/observe/common_neighbors.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/cell_list.hpp"
#include "sim/observables/common/particle_fields.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

class StructureCounts final : public SeriesObservable {
 public:
  StructureCounts(const ObservableConfig& settings, Replica replica)
      : replica_(replica),
        selection_(replica, members_of(replica.system(), settings.group)),
        list_(replica.device(), replica.system().size()),
        codes_(replica.device(), replica.system().size()) {}

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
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

double structure_counts_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/,
                              const System& system) {
  return (search_bytes + sizeof(double)) * system.size();
}

}  // namespace

void add_structure_counts(ObservableKinds& kinds) {
  kinds.push_back({.name = "structure_counts",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = false,
                   .needs_three_dimensions = true,
                   .complete = nullptr,
                   .check = nullptr,
                   .device_bytes = structure_counts_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<StructureCounts>});
}

}  // namespace mote
