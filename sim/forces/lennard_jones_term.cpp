#include <fmt/format.h>

#include <numbers>

#include "sim/forces/pair_term.hpp"
#include "sim/forces/terms.hpp"
#include "sim/precision.hpp"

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

/// What lies beyond the cutoff if the density is uniform there, times the volume.
struct Tail {
  std::vector<double> energy_by_type;
  double energy = 0;
  double virial = 0;
};

Tail tail_of(const PairTable& table, const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  Tail tail{std::vector<double>(table.types)};
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b < table.types; ++b) {
      const double cutoff = table.pairs[table.index(a, b)].cutoff;
      if (cutoff == 0) continue;
      const double epsilon = table.values_of(table.index(a, b))[0].from;
      const double sigma = table.values_of(table.index(a, b))[1].from;
      const double s3 = std::pow(sigma / cutoff, 3);
      const double s9 = s3 * s3 * s3;
      const double weight = std::numbers::pi * static_cast<double>(counts[b]) * epsilon * std::pow(sigma, 3);
      tail.energy_by_type[a] += 8.0 / 3 * weight * (s9 / 3 - s3);
      tail.virial += static_cast<double>(counts[a]) * 16 * weight * (2 * s9 / 3 - s3);
    }
    tail.energy += static_cast<double>(counts[a]) * tail.energy_by_type[a];
  }
  return tail;
}

template <class Real>
class LennardJonesTerm final : public PairTerm<LennardJonesPass<Real>> {
  using Base = PairTerm<LennardJonesPass<Real>>;

 public:
  LennardJonesTerm(const TermContext& context, const PairConfig& config, const PairTable& table,
                   std::span<const System> replicas)
      : Base(context, config.style, table,
             [pairs = table.pairs, is_wca = config.style == PairStyle::wca, shift = config.shift](
                 size_t pair, std::span<const double> values) {
               return truncated_lennard_jones<Real>(
                   values[0], values[1], is_wca ? wca_cutoff_in_sigmas * values[1] : pairs[pair].cutoff,
                   shift || is_wca);
             }) {
    if (!config.tail) return;
    for (const System& system : replicas) tails_.push_back(tail_of(table, system));
  }

  double tail_virial() const override { return tails_.empty() ? 0 : tails_.front().virial; }

  void add_totals(std::span<ForceTotals> replicas) override {
    Base::add_totals(replicas);
    for (size_t replica = 0; replica < tails_.size(); ++replica) {
      replicas[replica].add("tail", {tails_[replica].energy / volume(replica)});
      replicas[replica].tail_virial += tails_[replica].virial / volume(replica);
    }
  }

  void add_shares(std::span<Tally<double>> shares) const override {
    std::vector<double> by_type;
    for (size_t replica = 0; replica < tails_.size(); ++replica) {
      for (const double energy : tails_[replica].energy_by_type) by_type.push_back(energy / volume(replica));
    }
    this->tallies().add_shares(shares, Buffer<double>(this->device(), by_type).span());
  }

 private:
  double volume(size_t replica) const {
    return this->context().particles.box(static_cast<int32_t>(replica)).volume();
  }

  std::vector<Tail> tails_;
};

}  // namespace

TermPointer make_lennard_jones(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas) {
  const PairTable table = resolve_pairs(config, replicas.front());
  return blaming(key_of(config) + ".coefficients", [&] {
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      return std::make_unique<LennardJonesTerm<Real>>(context, config, table, replicas);
    });
  });
}

}  // namespace mote
