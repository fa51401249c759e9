#include "kernels/observe/stress.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

class GroupForce final : public SeriesObservable {
 public:
  GroupForce(const ObservableConfig& settings, Replica replica)
      : replica_(replica), selection_(replica, members_of(replica.system(), settings.group)) {}

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
    const Totals sums =
        observed_totals(replica_, replica_.count(),
                        SumForces{replica_.view(), selection_.members(), replica_.units().mv2_to_energy});
    return {{"fx", sums[0]}, {"fy", sums[1]}, {"fz", sums[2]}};
  }

  Replica replica_;
  Selection selection_;
};

}  // namespace

void add_group_force(ObservableKinds& kinds) {
  kinds.push_back({.name = "group_force",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = nullptr,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<GroupForce>});
}

}  // namespace mote
