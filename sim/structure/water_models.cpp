#include "sim/structure/water_models.hpp"

#include "sim/base/rotation.hpp"

namespace mote {
namespace {

/// The values are in g/mol, e, kcal/mol and angstrom.
struct AtomKind {
  const char* name;
  double mass, charge, epsilon, sigma;
};

void add_atoms(Structure& molecule, const AtomKind& kind, std::initializer_list<Vec3d> places,
               const Units& units) {
  for (const Vec3d place : places) {
    molecule.position.push_back(place);
    molecule.charge.push_back(kind.charge);
    molecule.label.push_back(static_cast<int32_t>(molecule.labels.size()));
  }
  molecule.labels.push_back({.name = kind.name, .mass = kind.mass});
  const double epsilon = kind.epsilon * (units_of(UnitSystem::real).si->energy / units.si->energy);
  molecule.pair_coefficients.rows.push_back({{kind.name}, "", {epsilon, kind.sigma}});
}

}  // namespace

Structure water_molecule(WaterModel model, const Units& units) {
  // Berendsen, Grigera & Straatsma 1987; Jorgensen et al. 1983.
  const bool is_spce = model == WaterModel::spce;
  const AtomKind oxygen = is_spce ? AtomKind{"OW", 15.9994, -0.8476, 0.1553943, 3.165558}
                                  : AtomKind{"OW", 15.9994, -0.834, 0.1521, 3.15061};
  const double bond = is_spce ? 1 : 0.9572;
  const double half_angle = radians_of(is_spce ? 109.47 : 104.52) / 2;
  const double across = bond * std::sin(half_angle);
  const double along = bond * std::cos(half_angle);

  Structure water{.has_own_bonded_types = true};
  add_atoms(water, oxygen, {{}}, units);
  add_atoms(water, {"HW", 1.00794, -oxygen.charge / 2, 0, 0}, {{-across, along, 0}, {across, along, 0}},
            units);
  water.topology.bonds = {2, {"OW-HW"}, {0, 0}, {0, 1, 0, 2}};
  water.topology.angles = {3, {"HW-OW-HW"}, {0}, {1, 0, 2}};
  return water;
}

Structure single_ion(Ion ion, WaterModel model, const Units& units) {
  // The paper gives half the distance of the minimum.
  constexpr double sigmas = 2 / 1.122462048309373;
  constexpr std::array<std::array<AtomKind, 2>, 3> kinds = {
      {{{{"Na", 22.98977, 1, 0.3526418, 1.212 * sigmas}, {"Na", 22.98977, 1, 0.0874393, 1.369 * sigmas}}},
       {{{"K", 39.0983, 1, 0.4297054, 1.593 * sigmas}, {"K", 39.0983, 1, 0.1936829, 1.705 * sigmas}}},
       {{{"Cl", 35.453, -1, 0.0127850, 2.711 * sigmas}, {"Cl", 35.453, -1, 0.0355910, 2.513 * sigmas}}}}};
  Structure single;
  add_atoms(single, kinds.at(static_cast<size_t>(ion)).at(static_cast<size_t>(model)), {{}}, units);
  return single;
}

bool is_built_in_vdw(const Coefficients::Row& given) {
  if (given.values.size() != 2 || !given.rest.empty() || given.types.front() != given.types.back())
    return false;
  static const std::vector<Coefficients::Row> rows = [] {
    std::vector<Coefficients::Row> all;
    const Units& units = units_of(UnitSystem::real);
    for (const WaterModel model : {WaterModel::spce, WaterModel::tip3p}) {
      std::ranges::copy(water_molecule(model, units).pair_coefficients.rows, std::back_inserter(all));
      for (int ion = 0; ion < 3; ++ion)
        all.push_back(single_ion(static_cast<Ion>(ion), model, units).pair_coefficients.rows.front());
    }
    return all;
  }();
  return std::ranges::any_of(rows, [&](const Coefficients::Row& row) {
    return row.types.front() == given.types.front() && row.values.back() == given.values.back();
  });
}

std::vector<std::string> built_in_types(const Config& config) {
  std::vector<std::string> names;
  for (const PartConfig& part : config.system) {
    if (!part.molecules) continue;
    if (part.molecules->model) names.insert(names.end(), {"OW", "HW"});
    if (part.molecules->ions || part.molecules->salt > 0 || part.molecules->neutralize)
      names.insert(names.end(), {"Na", "K", "Cl"});
  }
  return names;
}

}  // namespace mote
