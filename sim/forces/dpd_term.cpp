#include "sim/forces/terms.hpp"
#include "sim/forces/tile_sweeps.hpp"
#include "sim/phase_table.hpp"
#include "sim/precision.hpp"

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
        kept_(context.particles.take_along(sizeof(KeptForce<Real>))),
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

  void plan(int64_t first_step, int32_t phases) override { pairs_.plan(first_step, phases); }
  void persist(const ReplicaArchives& archives) override {
    this->context().particles.keep(archives, "dpd/friction", *kept_);
  }

  void queue(const ForceRequest& request) override {
    const bool draws = request.dt > 0;
    const Cargo cargo = sites_as_cargo<Real>(request).add(this->context().particles.view().velocity);
    this->device().apply_force(
        request.gate, this->count(),
        ApplyDpdFriction<Real>{draws ? near_.queue(request, cutoff_, cargo) : NearLists<Real>{},
                               pairs_.row(request.phase).data(), types_,
                               static_cast<Real>(draws ? 1 / std::sqrt(request.dt) : 0), request.streams,
                               request.gate.control, request.phase, kept_->as<KeptForce<Real>>(),
                               this->output_for(request)});
  }

 private:
  int32_t types_;
  double cutoff_;
  NearListSpace<Real> near_;
  std::shared_ptr<const Luggage> kept_;
  PhaseTable<DpdPair<Real>> pairs_;
};

}  // namespace

TermPointer make_dpd_friction(const TermContext& context, const PairConfig& config, const System& system) {
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<DpdFriction<Real>>(context, resolve_pairs(config, system),
                                               config.temperature.value());
  });
}

}  // namespace mote
