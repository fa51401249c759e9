#include "sim/model/hydrogens.hpp"

#include <algorithm>

namespace mote {
namespace {

bool has_site(const System& system, size_t bond) {
  return std::ranges::any_of(system.topology.bonds[bond], [&](int32_t tag) { return system.mass[tag] == 0; });
}

/// Repartitioning can leave a carbon lighter than its own hydrogens, but it keeps the sum of their masses.
std::vector<bool> light_atoms_of(const System& system) {
  constexpr double lightest_group = 10;
  const BondedList& bonds = system.topology.bonds;
  std::vector<int32_t> partners(system.size());
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (const int32_t tag : bonds[bond]) partners[tag] += has_site(system, bond) ? 0 : 1;
  }
  std::vector<double> with_hydrogens = system.mass;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (const int end : {0, 1}) {
      const int32_t tag = bonds[bond][end];
      if (partners[tag] == 1 && system.mass[tag] <= heaviest_hydrogen)
        with_hydrogens[bonds[bond][1 - end]] += system.mass[tag];
    }
  }
  std::vector<bool> is_light(system.size());
  for (int32_t tag = 0; tag < system.size(); ++tag)
    is_light[tag] = system.mass[tag] <= heaviest_hydrogen && with_hydrogens[tag] < lightest_group;
  return is_light;
}

}  // namespace

Hydrogens::Hydrogens(const System& system) {
  const BondedList& bonds = system.topology.bonds;
  if (bonds.size() == 0) return;
  const std::vector<bool> is_light = light_atoms_of(system);
  std::vector<int32_t> partners(system.size());
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    // CHARMM's water has a bond between its hydrogens.
    if ((is_light[bonds[bond][0]] && is_light[bonds[bond][1]]) || has_site(system, bond)) continue;
    for (const int end : {0, 1}) {
      ++partners[bonds[bond][end]];
      if (is_light[bonds[bond][end]]) all_.push_back({bonds[bond][end], bonds[bond][1 - end], bond});
    }
  }
  std::erase_if(all_, [&](const Hydrogen& hydrogen) { return partners[hydrogen.tag] > 1; });
  std::ranges::stable_sort(all_, {}, &Hydrogen::parent);

  for (auto first = all_.begin(); first != all_.end();) {
    const auto last =
        std::find_if(first, all_.end(), [&](const Hydrogen& next) { return next.parent != first->parent; });
    const bool is_bare = last - first == 2 && partners[first->parent] == 2 &&
                         system.mass[first[0].tag] == system.mass[first[1].tag];
    // The limits span light and heavy water, however its mass has been repartitioned.
    const double mass = system.mass[first->parent] + 2 * system.mass[first->tag];
    hydrogen_groups_.push_back({{first, last}, is_bare && mass > 17.5 && mass < 22.5});
    first = last;
  }
}

}  // namespace mote
