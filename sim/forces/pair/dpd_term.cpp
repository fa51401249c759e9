#include "kernels/pair/dpd_friction.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/pair_table.hpp"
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

/// DPD's drag and noise. Its repulsion is a pair term, which has the key and the cutoff.
class DpdFrictionKind final : public DerivedKind {
 public:
  DpdFrictionKind() : DerivedKind("dpd") {}
  bool is_in(const ForcesConfig& forces) const override { return forces.has_friction(); }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return short_range_needs(ListUse::pairs, EvaluationOrder::by_neighbor);
  }

  /// The term keeps each neighbour's offset.
  double bytes_per_particle(const MemoryQuery& query) const override {
    return query.list_entries * query.position_bytes;
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const PairConfig& dpd = *forces.pair(PairStyle::dpd);
    return make_in_precision<DpdFriction>(context, resolve_pairs(dpd, replicas.front()),
                                          dpd.temperature.value());
  }
};

}  // namespace

void add_dpd_friction(TermKinds& kinds) { kinds.push_back(std::make_unique<DpdFrictionKind>()); }

}  // namespace mote
