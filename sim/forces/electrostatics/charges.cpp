#include "sim/forces/electrostatics/charges.hpp"

#include <fmt/format.h>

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

void check_direct_charges(const CoulombConfig& config, double particles) {
  constexpr int32_t most = 1'000'000;
  if (config.method == CoulombMethod::direct && particles > most)
    throw KeyError("forces.coulomb", fmt::format("direct takes at most {} particles", most));
}

TermSummary describe_coulomb(const ForcesConfig& forces, const System& system, const Units& units) {
  constexpr const char* key = "forces.coulomb";
  const CoulombConfig& config = coulomb_in(forces).value();
  const Box& box = system.state.box;
  const ChargeCensus given(system.charge, system.id_range);
  if (given.count == 0)
    throw KeyError(key, "no particle has a charge: give one under types, or use a file that has charges");
  if (given.largest > 1e6 || given.largest < 1e-6)
    throw KeyError(key,
                   fmt::format("the largest charge is {:g}, and must be from 1e-6 to 1e6", given.largest));
  if (config.method == CoulombMethod::direct) {
    if (box.any_periodic())
      throw KeyError(key, "direct needs open boundaries: set box: {periodic: []}, or use pme");
    check_direct_charges(config, system.size());
    return {"Coulomb, by direct summation"};
  }
  const double cutoff = config.cutoff.value();
  if (config.method == CoulombMethod::reaction_field)
    return {fmt::format("Coulomb, cutoff {:g}, with a reaction field of {:g}", cutoff,
                        config.epsilon_rf.value())};

  if (!box.fully_periodic())
    throw KeyError(key,
                   "pme needs a box that is periodic along x, y and z; an open system takes method: direct");
  const EwaldPlan plan = with_key(key, [&] {
    return plan_ewald(ChargeCensus(scaled_charges(config, system, units), system.id_range), box, cutoff,
                      config.accuracy.value());
  });
  const Vec3i size = plan.shape.size;
  TermSummary summary{
      fmt::format("Coulomb by PME to an accuracy of {:g}, cutoff {:g}, at first with alpha {:.4g} and "
                  "{} x {} x {} points of order {}",
                  *config.accuracy, cutoff, plan.alpha, size.x, size.y, size.z, plan.shape.order)};
  if (std::abs(given.net) > 1e-3 * given.largest) {
    summary.warnings.push_back(fmt::format(
        "the charges add up to {:.6g}; PME cancels that with a uniform background, which is in the energy "
        "and the pressure. Counter-ions are more realistic",
        given.net));
  }
  return summary;
}

}  // namespace mote
