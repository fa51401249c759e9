#include "sim/forces/lennard_jones_term.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "kernels/core/errors.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/forces/pair_term.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

const std::string coefficients_key = "forces.lj.coefficients";

LennardJonesPair mix(const LennardJonesPair& a, const LennardJonesPair& b, Mixing rule) {
  const auto length = [&](double x, double y) {
    return rule == Mixing::geometric ? std::sqrt(x * y) : (x + y) / 2;
  };
  return {std::sqrt(a.epsilon * b.epsilon), length(a.sigma, b.sigma), length(a.cutoff, b.cutoff), true};
}

void fill_given_pairs(const LennardJonesConfig& config, const System& system, LennardJonesTable& table) {
  for (size_t index = 0; index < config.coefficients.size(); ++index) {
    const LennardJonesPairConfig& given = config.coefficients[index];
    blaming(fmt::format("{}.{}.types", coefficients_key, index), [&] {
      const int32_t a = find_type(system, given.types[0]);
      const int32_t b = find_type(system, given.types[1]);
      if (table.at(a, b).cutoff > 0) {
        throw InputError(fmt::format("the pair [{}, {}] is given twice", given.types[0], given.types[1]));
      }
      table.at(a, b) = table.at(b, a) = {given.epsilon, given.sigma, given.cutoff.value_or(config.cutoff)};
    });
  }
}

void mix_missing_pairs(const LennardJonesConfig& config, const System& system, LennardJonesTable& table) {
  const std::vector<int64_t> counts = system.type_counts();
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = a; b >= 0; --b) {
      if (counts[a] == 0 || counts[b] == 0) continue;
      if (table.at(a, b).cutoff == 0) {
        if (a == b || config.mixing == Mixing::none) {
          throw KeyError(coefficients_key, fmt::format("no coefficients are given for types [{}, {}]",
                                                       system.type_names[b], system.type_names[a]));
        }
        table.at(a, b) = table.at(b, a) = mix(table.at(a, a), table.at(b, b), config.mixing);
      }
      table.cutoff = std::max(table.cutoff, table.at(a, b).cutoff);
    }
  }
}

template <class Real>
auto device_table(const LennardJonesTable& table, bool shift) {
  std::vector<Truncated<LennardJones<Real>, Real>> result;
  result.reserve(table.pairs.size());
  for (const LennardJonesPair& pair : table.pairs) {
    const auto potential = LennardJones<Real>::with(pair.epsilon, pair.sigma);
    // The kernel forms r^-8 on its own, so that must be a normal number wherever a particle can be.
    const bool in_range = std::isnormal(potential.repulsion) &&
                          std::isnormal(static_cast<Real>(std::pow(pair.sigma / 2, -8))) &&
                          std::isnormal(static_cast<Real>(std::pow(pair.cutoff, -8)));
    if (pair.epsilon > 0 && !in_range) {
      throw KeyError(coefficients_key,
                     fmt::format("epsilon {:g} with sigma {:g} is out of range for this precision; "
                                 "use units in which they are nearer 1",
                                 pair.epsilon, pair.sigma));
    }
    const double cutoff2 = pair.epsilon > 0 ? square(pair.cutoff) : 0;
    const double at_cutoff =
        shift && cutoff2 > 0 ? LennardJones<double>::with(pair.epsilon, pair.sigma)(cutoff2).energy : 0;
    result.push_back({potential, static_cast<Real>(cutoff2), static_cast<Real>(at_cutoff)});
  }
  return result;
}

/// What lies beyond the cutoff if the density is uniform there, times the volume.
struct Tail {
  std::vector<double> energy_by_type;
  double energy = 0;
  double virial = 0;
};

Tail tail_of(const LennardJonesTable& table, const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  Tail tail{std::vector<double>(table.types)};
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b < table.types; ++b) {
      if (counts[a] == 0 || counts[b] == 0) continue;
      const LennardJonesPair& pair = table.at(a, b);
      const double s3 = std::pow(pair.sigma / pair.cutoff, 3);
      const double s9 = s3 * s3 * s3;
      const double weight =
          std::numbers::pi * static_cast<double>(counts[b]) * pair.epsilon * std::pow(pair.sigma, 3);
      tail.energy_by_type[a] += 8.0 / 3 * weight * (s9 / 3 - s3);
      tail.virial += static_cast<double>(counts[a]) * 16 * weight * (2 * s9 / 3 - s3);
    }
    tail.energy += static_cast<double>(counts[a]) * tail.energy_by_type[a];
  }
  return tail;
}

template <class Real>
class LennardJonesTerm final : public PairTerm<LennardJones, Real> {
  using Base = PairTerm<LennardJones, Real>;

 public:
  LennardJonesTerm(const TermContext& context, const LennardJonesConfig& config,
                   const LennardJonesTable& table, std::span<const System> replicas)
      : Base(context, "vdw", device_table<Real>(table, config.shift), table.types, table.cutoff),
        particles_(context.particles),
        replicas_(replicas) {
    if (!config.tail) return;
    for (const System& system : replicas) tails_.push_back(tail_of(table, system));
  }

  void add_totals(std::span<ForceTotals> replicas) override {
    Base::add_totals(replicas);
    for (size_t replica = 0; replica < tails_.size(); ++replica) {
      const double volume = particles_.box(static_cast<int32_t>(replica)).volume();
      replicas[replica].energies.emplace_back("tail", tails_[replica].energy / volume);
      replicas[replica].tail_virial += tails_[replica].virial / volume;
    }
  }

  void add_shares(std::span<Tally<double>> shares) const override { Base::add_shares(shares); }

 private:
  const Particles& particles_;
  std::span<const System> replicas_;
  std::vector<Tail> tails_;
};

}  // namespace

LennardJonesTable resolve_lennard_jones(const LennardJonesConfig& config, const System& system) {
  const auto types = static_cast<int32_t>(system.type_names.size());
  LennardJonesTable table{types, std::vector<LennardJonesPair>(static_cast<size_t>(types) * types)};
  fill_given_pairs(config, system, table);
  mix_missing_pairs(config, system, table);
  if (config.tail && !system.state.box.fully_periodic()) {
    throw KeyError("forces.lj.tail", "the tail correction needs a box that is periodic along x, y and z");
  }
  const auto massless = std::find(system.mass.begin(), system.mass.end(), 0.0);
  if (massless != system.mass.end()) {
    throw KeyError("forces.lj", fmt::format("particle {} is massless, which only gravity allows",
                                            system.id[massless - system.mass.begin()]));
  }
  blaming("forces.lj.cutoff", [&] { lay_out_grid(system, list_range_for(table.cutoff)); });
  return table;
}

std::unique_ptr<ForceTerm> make_lennard_jones(const TermContext& context, const LennardJonesConfig& config,
                                              std::span<const System> replicas) {
  const LennardJonesTable table = resolve_lennard_jones(config, replicas.front());
  return with_real(context.precision, [&]<class Real>(Real) -> std::unique_ptr<ForceTerm> {
    return std::make_unique<LennardJonesTerm<Real>>(context, config, table, replicas);
  });
}

}  // namespace mote
