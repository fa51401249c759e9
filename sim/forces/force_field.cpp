#include "sim/forces/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/gravity_term.hpp"
#include "sim/forces/lennard_jones_term.hpp"

namespace mote {

std::vector<std::string> check_forces(const ForcesConfig& config, const System& system) {
  std::vector<std::string> lines;
  if (config.gravity) {
    check_gravity(system);
    const GravityConfig& gravity = *config.gravity;
    const char* kernel = gravity.kernel == SofteningKernel::spline ? "spline" : "Plummer";
    lines.push_back(fmt::format("gravity by direct summation, G = {:.7g}, {}", gravity.constant.value(),
                                gravity.softening > 0
                                    ? fmt::format("{} softening {:g}", kernel, gravity.softening)
                                    : "no softening"));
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
  if (config.gravity) terms.push_back(std::make_unique<GravityTerm>(context, *config.gravity, replicas));
  if (config.lj) terms.push_back(make_lennard_jones(context, *config.lj, replicas));
  return terms;
}

}  // namespace mote
