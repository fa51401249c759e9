#include "kernels/pair/dpd_friction.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/state/step_table.hpp"

namespace mote {
namespace {

template <class Real>
class DpdFriction final : public ShortRangeTerm<Real> {
 public:
  DpdFriction(const TermContext& context, const PairTable& table, Ramp temperature)
      : ShortRangeTerm<Real>(context, ""),
        types_(table.types),
        cutoff_(table.cutoff),
        near_(context),
        kept_(context.particles.add_migrating_data(sizeof(KeptForce<Real>))),
        pairs_(context.device, table.changes() || temperature.changes(), [=](int64_t step) {
          const double share = context.ramps.share(step);
          std::vector<DpdPair<Real>> row;
          for (size_t pair = 0; pair < table.pairs.size(); ++pair) {
            const double gamma = table.values_of(pair)[1].at(share);
            row.push_back(
                {static_cast<Real>(gamma), static_cast<Real>(table.pairs[pair].cutoff),
                 static_cast<Real>(std::sqrt(2 * gamma * context.units.boltzmann * temperature.at(share)))});
          }
          return row;
        }) {}

  void plan(int64_t first_step, int32_t queued_steps) override { pairs_.plan(first_step, queued_steps); }
  void persist(const ReplicaArchives& archives) override {
    this->context().particles.keep(archives, "dpd/friction", *kept_);
  }

  void queue(const ForceRequest& request) override {
    const bool draws = request.dt > 0;
    const FieldList field_list =
        packed_positions_as_fields<Real>(request).add(this->context().particles.view().velocity);
    this->device().for_each(
        request.abort_flag, this->count(),
        ApplyDpdFriction<Real>{draws ? near_.queue(request, cutoff_, field_list) : NearLists<Real>{},
                               pairs_.row(request.queued_step).data(), types_,
                               static_cast<Real>(draws ? 1 / std::sqrt(request.dt) : 0), request.streams,
                               request.abort_flag.control, request.queued_step, kept_->as<KeptForce<Real>>(),
                               this->output_for(request)});
  }

 private:
  int32_t types_;
  double cutoff_;
  NearListSpace<Real> near_;
  std::shared_ptr<const MigratingData> kept_;
  StepTable<DpdPair<Real>> pairs_;
};

}  // namespace

TermPointer make_dpd_friction(const TermContext& context, const PairConfig& config, const System& system) {
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<DpdFriction<Real>>(context, resolve_pairs(config, system),
                                               config.temperature.value());
  });
}

}  // namespace mote
