#include "sim/forces/gravity/gravity_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/fmm_term.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

bool uses_fmm(const GravityConfig& gravity, const System& system) {
  if (gravity.method != GravityMethod::automatic) return gravity.method == GravityMethod::fmm;
  return std::count_if(system.mass.begin(), system.mass.end(), [](double mass) { return mass > 0; }) >
         most_direct_sources;
}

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

}  // namespace mote
