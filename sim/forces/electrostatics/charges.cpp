#include "sim/forces/electrostatics/charges.hpp"

#include "sim/forces/bonded/one_four_pairs.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

using PairWeight = std::pair<std::pair<int32_t, int32_t>, double>;

/// Returns each 1-4 pair in both orders, sorted, with the sum of its weights.
std::vector<PairWeight> one_four_weights(const ForcesConfig& forces, const System& system) {
  std::vector<PairWeight> all;
  for (const auto list : {one_four_pairs_of, listed_one_four_pairs}) {
    for (const OneFourPair& pair : list(forces, system)) {
      all.push_back({{pair.first, pair.last}, pair.weight});
      all.push_back({{pair.last, pair.first}, pair.weight});
    }
  }
  std::ranges::stable_sort(all, {}, &PairWeight::first);
  std::vector<PairWeight> sums;
  for (const auto& [ends, weight] : all) {
    if (sums.empty() || sums.back().first != ends) sums.emplace_back(ends, 0);
    sums.back().second += weight;
  }
  return sums;
}

ByTagTable<SpecialCharge>::Entries special_charges(const ForcesConfig& forces, const System& system) {
  const bool lists_all = coulomb_in(forces)->method == CoulombMethod::direct;
  ByTagTable<SpecialCharge>::Entries entries;
  for (const auto& [tag, other, factors] : charged_special_pairs(forces, system)) {
    const bool is_listed = lists_all || factors.lj == 1;
    if (system.charge[tag] * system.charge[other] != 0 && !(is_listed && factors.coulomb == 1))
      entries.push_back({tag, {other, is_listed, factors.coulomb}});
  }
  return entries;
}

}  // namespace

std::vector<SpecialPair> charged_special_pairs(const ForcesConfig& forces, const System& system) {
  std::vector<PairWeight> weights = one_four_weights(forces, system);
  std::vector<SpecialPair> pairs;
  const auto add = [&](int32_t tag, int32_t other, PairFactors factors) {
    if (factors.lj != 1 || factors.coulomb != 1) pairs.push_back({tag, other, factors});
  };
  for_each_special_pair(system, forces.special.value_or(SpecialConfig{}), 3,
                        [&](int32_t tag, int32_t other, PairFactors factors) {
                          const auto found = std::ranges::lower_bound(weights, std::pair(tag, other), {},
                                                                      &PairWeight::first);
                          if (found != weights.end() && found->first == std::pair(tag, other))
                            factors.coulomb += std::exchange(found->second, 0);
                          add(tag, other, factors);
                        });
  for (const auto& [ends, weight] : weights) add(ends.first, ends.second, {1, 1 + weight});
  return pairs;
}

std::vector<double> scaled_charges(const CoulombConfig& config, const System& system, const Units& units) {
  std::vector<double> charges = system.charge;
  for (double& charge : charges) charge *= std::sqrt(units.coulomb_constant / config.dielectric);
  return charges;
}

Charges::Charges(const TermContext& context, const ForcesConfig& forces, const System& system)
    : on_host(scaled_charges(coulomb_in(forces).value(), system.molecule_templates(), context.units)),
      census(scaled_charges(coulomb_in(forces).value(), system, context.units), system.id_range),
      by_tag(context.device, on_host),
      partners(context.device, context.particles.entries(),
               special_charges(forces, system.molecule_templates())) {}

}  // namespace mote
