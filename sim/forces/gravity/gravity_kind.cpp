#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/fmm_term.hpp"
#include "sim/forces/gravity/gravity_plan.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/forces/term/field_kind.hpp"

namespace mote {
namespace {

class GravityKind final : public FieldKind<&ForcesConfig::gravity> {
 public:
  std::string key() const override { return "gravity"; }
  std::vector<std::string> energy_names(const ForcesConfig& /*forces*/) const override { return {"gravity"}; }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return {.family = TermFamily::gravity,
            .lists = ListUse::none,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::field,
            .obstacle_to_batching = "",
            .obstacle_to_dividing = "",
            .obstacle_to_two_dimensions = ""};
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    return {check_gravity(*forces.gravity, system)};
  }

  double bytes_per_particle(const MemoryQuery& query) const override {
    const GravityConfig& gravity = *query.forces.gravity;
    const double common = sort_bytes + sizeof(Body);
    if (!uses_fmm(gravity, query.system))
      return common + sizeof(uint64_t) * gravity_sums_per_body * FixedPointSums::planes;
    // Cells, expansions and lists, as measured on a Plummer sphere; the lists grow as the accuracy tightens.
    return common + (query.precision == Precision::mixed ? 46 : 84) +
           20 * std::pow(1e-3 / gravity.accuracy, 0.4);
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    for (const System& system : replicas) check_gravity(*forces.gravity, system);
    if (!uses_fmm(*forces.gravity, replicas.front()))
      return std::make_unique<GravityTerm>(context, *forces.gravity, replicas);
    if (replicas.size() > 1) throw std::invalid_argument("fmm takes one replica");
    return make_fmm(context, *forces.gravity, replicas.front());
  }
};

}  // namespace

void add_gravity_term(TermKinds& kinds) { kinds.push_back(std::make_unique<GravityKind>()); }

}  // namespace mote
