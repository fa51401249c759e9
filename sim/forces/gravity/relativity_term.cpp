#include "sim/forces/gravity/relativity_term.hpp"

#include <fmt/format.h>

#include "kernels/gravity/relativity.hpp"
#include "sim/forces/gravity/added_kind.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

struct RelativityConfig {
  std::optional<double> light_speed;
};

void declare(Section& s, RelativityConfig& c) {
  s.key("c", c.light_speed, "The speed of light.")
      .in(dim::velocity)
      .positive()
      .otherwise("that of the units");
}

class RelativityTerm final : public FieldTerm {
 public:
  RelativityTerm(const TermContext& context, const ForcesConfig& forces, const System& system)
      : FieldTerm(context, "relativity"),
        constant_(forces.gravity.value().constant.value()),
        per_c2_(inverse_light_speed2(forces)),
        bodies_(context.device, system.size()),
        sources_(context.device,
                 indices_where(system.size(), [&](int32_t tag) { return system.mass[tag] > 0; })) {}

  void queue(const ForceRequest& request) override {
    const Relativity relativity{bodies_.span(), sources_.span(), per_c2_};
    GravityResult result = result_for(request);
    result.share = 1;
    device().for_each(request.abort_flag, count(), LoadRelativity{relativity, result.particles, constant_});
    device().for_each(request.abort_flag, count(), FindNewtonianFields{relativity});
    device().for_each(request.abort_flag, count(), ApplyRelativity{relativity, result});
  }

 private:
  double constant_, per_c2_;
  Buffer<RelativisticBody> bodies_;
  Buffer<int32_t> sources_;
};

class RelativityKind final : public AddedKind<std::optional<RelativityConfig>> {
 public:
  RelativityKind()
      : AddedKind("relativity", "relativity", "The first post-Newtonian correction to gravity.") {}

  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return sizeof(RelativisticBody); }

  void complete(ForcesConfig& forces, const ForcesConfig& /*in_effect*/, const Units& units,
                const ItemErrors& errors) const override {
    std::optional<double>& speed = edit(forces).value().light_speed;
    if (!speed && units.si) speed = si::light_speed * units.si->time / units.si->length;
    errors.add_if(!speed, "", "these units have no speed of light: give c");
    errors.add_if(!forces.gravity, "", "this needs forces.gravity");
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    if (Softenings(forces.gravity, system).distinct.back() > 0)
      throw KeyError("forces.relativity", "this is for point masses, so gravity must have no softening");
    return {fmt::format("relativity to first order, c = {:.7g}", config(forces).value().light_speed.value())};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return std::make_unique<RelativityTerm>(context, forces, replicas.front());
  }
};

}  // namespace

double inverse_light_speed2(const ForcesConfig& forces) {
  const auto& given = forces.term<std::optional<RelativityConfig>>("relativity");
  return given ? 1 / square(given->light_speed.value()) : 0;
}

void add_relativity_term(TermKinds& kinds) { kinds.push_back(std::make_unique<RelativityKind>()); }

}  // namespace mote
