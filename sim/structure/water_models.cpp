#include "sim/structure/water_models.hpp"

#include "sim/base/rotation.hpp"

namespace mote {
namespace {

/// The values are in g/mol, e, kcal/mol and angstrom.
struct AtomKind {
  const char* name;
  double mass, charge, epsilon = 0, sigma = 0;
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

void add_water_site_types(Structure& part, double weight) {
  part.labels.push_back({.name = "MW", .mass = 0});
  part.pair_coefficients.rows.push_back({{"MW"}, "", {0, 0}});
  entry_for(part.topology.others, virtual_site_kind) = {
      5, {"MW"}, {}, {}, {{{{"MW"}, "linear", {weight, weight}}}}};
  entry_for(part.topology.others, special_pair_kind) = {2, {"MW"}, {}, {}, {{{{"MW"}, "factors", {0, 0}}}}};
}

void add_water_site(Structure& part, std::array<int32_t, 4> atoms) {
  BondedList& sites = entry_for(part.topology.others, virtual_site_kind);
  sites.type.push_back(0);
  sites.members.insert(sites.members.end(), {atoms[0], atoms[1], atoms[2], atoms[3], atoms[1]});
  BondedList& excluded = entry_for(part.topology.others, special_pair_kind);
  excluded.type.insert(excluded.type.end(), 3, 0);
  excluded.members.insert(excluded.members.end(),
                          {atoms[1], atoms[0], atoms[2], atoms[0], atoms[3], atoms[0]});
}

Structure water_molecule(WaterModel model, const Units& units) {
  struct Model {
    AtomKind oxygen;
    double bond, degrees, to_site;
  };
  // Berendsen, Grigera & Straatsma 1987; Jorgensen et al. 1983; Izadi, Anandakrishnan & Onufriev 2014;
  // Abascal & Vega 2005.
  constexpr std::array<Model, 4> models = {
      {{{"OW", 15.9994, -0.8476, 0.1553943, 3.165558}, 1, 109.47, 0},
       {{"OW", 15.9994, -0.834, 0.1521, 3.15061}, 0.9572, 104.52, 0},
       {{"OW", 15.9994, -1.358284, 0.2128008, 3.166552}, 0.8724331, 103.599, 0.1593983},
       {{"OW", 15.9994, -1.1128, 0.1852, 3.1589}, 0.9572, 104.52, 0.1546}}};
  const auto [oxygen, bond, degrees, to_site] = models.at(static_cast<size_t>(model));
  const double half_angle = radians_of(degrees) / 2;
  const double across = bond * std::sin(half_angle);
  const double along = bond * std::cos(half_angle);

  Structure water{.has_own_bonded_types = true};
  add_atoms(water, oxygen, {{}}, units);
  add_atoms(water, {"HW", 1.00794, -oxygen.charge / 2, 0, 0}, {{-across, along, 0}, {across, along, 0}},
            units);
  water.topology.bonds = {2, {"OW-HW"}, {0, 0}, {0, 1, 0, 2}};
  water.topology.angles = {3, {"HW-OW-HW"}, {0}, {1, 0, 2}};
  if (to_site == 0) return water;
  add_water_site_types(water, to_site / (2 * along));
  add_water_site(water, {3, 0, 1, 2});
  water.position.push_back({0, to_site, 0});
  water.label.push_back(2);
  water.charge.push_back(std::exchange(water.charge[0], 0));
  return water;
}

Structure single_ion(Ion ion, WaterModel model, const Units& units) {
  // The paper gives half the distance of the minimum.
  constexpr double sigmas = 2 / 1.122462048309373;
  constexpr std::array<AtomKind, 3> ions = {{{"Na", 22.98977, 1}, {"K", 39.0983, 1}, {"Cl", 35.453, -1}}};
  // For each ion, these are epsilon and that distance in SPC/E, TIP3P and TIP4P-Ew.
  constexpr std::array<std::array<double, 6>, 3> fits = {
      {{0.3526418, 1.212, 0.0874393, 1.369, 0.1684375, 1.226},
       {0.4297054, 1.593, 0.1936829, 1.705, 0.2794651, 1.590},
       {0.0127850, 2.711, 0.0355910, 2.513, 0.0116615, 2.760}}};
  const size_t column = 2 * std::min<size_t>(static_cast<size_t>(model), 2);
  AtomKind kind = ions.at(static_cast<size_t>(ion));
  kind.epsilon = fits.at(static_cast<size_t>(ion)).at(column);
  kind.sigma = fits.at(static_cast<size_t>(ion)).at(column + 1) * sigmas;
  Structure single;
  add_atoms(single, kind, {{}}, units);
  return single;
}

bool is_built_in_vdw(const Coefficients::Row& given) {
  if (given.values.size() != 2 || !given.rest.empty() || given.types.front() != given.types.back())
    return false;
  static const std::vector<Coefficients::Row> rows = [] {
    std::vector<Coefficients::Row> all;
    const Units& units = units_of(UnitSystem::real);
    for (const WaterModel model :
         {WaterModel::spce, WaterModel::tip3p, WaterModel::opc, WaterModel::tip4p2005}) {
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
    if (part.tip4p || (part.molecules && part.molecules->model >= WaterModel::opc)) names.emplace_back("MW");
    if (!part.molecules) continue;
    if (part.molecules->model) names.insert(names.end(), {"OW", "HW"});
    if (part.molecules->ions || part.molecules->salt > 0 || part.molecules->neutralize)
      names.insert(names.end(), {"Na", "K", "Cl"});
  }
  return names;
}

}  // namespace mote
