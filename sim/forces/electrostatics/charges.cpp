#include "sim/forces/electrostatics/charges.hpp"

#include <map>

#include "sim/forces/bonded/one_four_pairs.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

ByTagTable<SpecialCharge>::Entries special_charges(const ForcesConfig& forces, const System& system) {
  const SpecialConfig special = forces.special.value_or(SpecialConfig{});
  const bool lists_all = coulomb_in(forces)->method == CoulombMethod::direct;
  std::map<std::pair<int32_t, int32_t>, double> weights;
  for (const OneFourPair& pair : one_four_pairs_of(forces, system)) {
    weights[{pair.first, pair.last}] += pair.weight;
    weights[{pair.last, pair.first}] += pair.weight;
  }
  ByTagTable<SpecialCharge>::Entries entries;
  const auto add = [&](int32_t tag, const SpecialCharge& partner) {
    if (system.charge[tag] * system.charge[partner.tag] != 0 && !(partner.is_listed && partner.factor == 1))
      entries.emplace_back(tag, partner);
  };
  for_each_special_pair(system, special, 3, [&](int32_t tag, int32_t other, PairFactors factors) {
    const auto weight = weights.extract({tag, other});
    add(tag, {other, lists_all || factors.lj == 1, factors.coulomb + (weight ? weight.mapped() : 0)});
  });
  for (const auto& [ends, weight] : weights) add(ends.first, {ends.second, true, 1 + weight});
  return entries;
}

}  // namespace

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
