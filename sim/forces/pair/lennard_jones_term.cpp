#include <fmt/format.h>

#include "kernels/pair/lennard_jones.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/pair/pair_terms.hpp"

namespace mote {
namespace {

template <class Real>
Truncated<LennardJones<Real>, Real> truncated_lennard_jones(double epsilon, double sigma, double cutoff,
                                                            bool shift) {
  const auto potential = LennardJones<Real>::with(epsilon, sigma);
  // The kernel forms r^-8 on its own, so that must be a normal number wherever a particle can be.
  const bool in_range = std::isnormal(potential.repulsion) &&
                        std::isnormal(static_cast<Real>(std::pow(sigma / 2, -8))) &&
                        std::isnormal(static_cast<Real>(std::pow(cutoff, -8)));
  const bool interacts = epsilon > 0 && sigma > 0;
  if (interacts && !in_range) {
    throw InputError(
        fmt::format("epsilon {:g} with sigma {:g} is out of range for this precision; "
                    "use units in which they are nearer 1",
                    epsilon, sigma));
  }
  const double cutoff2 = interacts ? square(cutoff) : 0;
  const double at_cutoff =
      shift && interacts ? LennardJones<double>::with(epsilon, sigma)(cutoff2).energy : 0;
  return {potential, static_cast<Real>(cutoff2), static_cast<Real>(at_cutoff)};
}

template <class Real>
TermPointer lennard_jones_term(const TermContext& context, const PairConfig& config, const PairTable& table,
                               std::span<const System> replicas) {
  const auto make = [pairs = table.pairs, is_wca = config.style == PairStyle::wca, shift = config.shift](
                        size_t pair, std::span<const double> values) {
    return truncated_lennard_jones<Real>(values[0], values[1],
                                         is_wca ? wca_cutoff_in_sigmas * values[1] : pairs[pair].cutoff,
                                         shift || is_wca);
  };
  auto term = std::make_unique<PairTerm<LennardJonesPass<Real>>>(context, config.style, table, make);
  term->set_tail({context.particles, config, table, replicas});
  return term;
}

}  // namespace

TermPointer make_lennard_jones(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas) {
  const PairTable table = resolve_pairs(config, replicas.front());
  return with_key(key_of(config) + ".coefficients", [&] {
    return with_real(context.precision, [&]<class Real>(Real) {
      return lennard_jones_term<Real>(context, config, table, replicas);
    });
  });
}

}  // namespace mote
