#include "sim/forces/force_field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/forces/external_term.hpp"
#include "sim/forces/fmm_term.hpp"
#include "sim/forces/gravity_term.hpp"
#include "sim/forces/lennard_jones_term.hpp"
#include "sim/forces/softenings.hpp"

namespace mote {
namespace {

std::string check_gravity(const GravityConfig& gravity, const System& system) {
  const Softenings softenings(gravity, system);
  const bool by_fmm = uses_fmm(gravity, system);
  if (!by_fmm && system.size() > max_direct_bodies) {
    throw KeyError("forces.gravity",
                   fmt::format("direct summation takes at most {} bodies", max_direct_bodies));
  }
  if (system.state.box.any_periodic())
    throw KeyError("forces.gravity", "gravity needs open boundaries: set box: {periodic: []}");
  if (by_fmm && softenings.distinct.size() > max_fmm_softenings) {
    throw KeyError("forces.gravity",
                   fmt::format("fmm takes at most {} different softenings, and the types have {}",
                               max_fmm_softenings, softenings.distinct.size()));
  }
  const bool is_softened = softenings.distinct.back() > 0;
  if (is_softened && gravity.kernel == SofteningKernel::none) {
    throw KeyError("forces.gravity.kernel", "a type's softening needs the plummer or spline kernel");
  }
  return fmt::format(
      "gravity by {}, G = {:.7g}, {}",
      by_fmm ? fmt::format("fast multipoles to an accuracy of {:g}", gravity.accuracy) : "direct summation",
      gravity.constant.value(),
      is_softened ? fmt::format("{} softening {:g}", softenings.is_spline ? "spline" : "Plummer",
                                fmt::join(softenings.distinct, ", "))
                  : "no softening");
}

}  // namespace

bool uses_fmm(const GravityConfig& gravity, const System& system) {
  if (gravity.method != GravityMethod::automatic) return gravity.method == GravityMethod::fmm;
  // About where the two take equally long on a GPU. One rule serves both devices, so that their results
  // compare.
  constexpr int64_t most_direct_sources = 50'000;
  return std::count_if(system.mass.begin(), system.mass.end(), [](double mass) { return mass > 0; }) >
         most_direct_sources;
}

std::vector<std::string> check_forces(const ForcesConfig& config, const System& system) {
  std::vector<std::string> lines;
  if (config.gravity) lines.push_back(check_gravity(*config.gravity, system));
  if (!config.external.empty()) {
    if (system.state.box.any_periodic())
      throw KeyError("forces.external",
                     "an external potential needs open boundaries: set box: {periodic: []}");
    lines.push_back(fmt::format("{} external potential{}", config.external.size(),
                                config.external.size() > 1 ? "s" : ""));
  }
  if (config.lj) {
    const LennardJonesTable table = resolve_lennard_jones(*config.lj, system);
    const auto mixed =
        std::count_if(table.pairs.begin(), table.pairs.end(), [](auto pair) { return pair.mixed; });
    const char* rule = config.lj->mixing == Mixing::geometric ? "geometric" : "arithmetic";
    lines.push_back(
        fmt::format("Lennard-Jones, cutoff {:g}{}{}{}", table.cutoff, config.lj->shift ? ", shifted" : "",
                    config.lj->tail ? ", tail correction" : "",
                    mixed > 0 ? fmt::format(", {} of the type pairs by {} mixing", mixed / 2, rule) : ""));
  }
  return lines;
}

std::vector<std::unique_ptr<ForceTerm>> make_terms(const TermContext& context, const ForcesConfig& config,
                                                   std::span<const System> replicas) {
  // A pair term goes last, where it can carry the integration.
  std::vector<std::unique_ptr<ForceTerm>> terms;
  if (config.gravity) {
    for (const System& system : replicas) check_gravity(*config.gravity, system);
    const bool by_fmm = uses_fmm(*config.gravity, replicas.front());
    if (by_fmm && replicas.size() > 1) throw std::invalid_argument("fmm takes one replica");
    terms.push_back(by_fmm ? make_fmm(context, *config.gravity, replicas.front())
                           : std::make_unique<GravityTerm>(context, *config.gravity, replicas));
  }
  if (!config.external.empty()) terms.push_back(make_external(context, config));
  if (config.lj) terms.push_back(make_lennard_jones(context, *config.lj, replicas));
  return terms;
}

}  // namespace mote
