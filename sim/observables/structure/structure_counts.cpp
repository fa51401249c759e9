#include "kernels/observe/common_neighbors.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/cell_list.hpp"
#include "sim/observables/common/factories.hpp"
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

std::unique_ptr<Observable> make_structure_counts(const ObservableConfig& settings, Replica replica) {
  return std::make_unique<StructureCounts>(settings, replica);
}

}  // namespace mote
