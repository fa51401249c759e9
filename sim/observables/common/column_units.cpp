#include "sim/observables/common/column_units.hpp"

#include <algorithm>
#include <array>

#include "sim/config/term_kind.hpp"

namespace mote {
namespace {

struct ColumnKind {
  std::string_view columns;          ///< Between spaces.
  std::array<const char*, 6> units;  ///< In the order of UnitSystem.
};

constexpr const char* henon = "N-body units";

constexpr std::array<ColumnKind, 21> kinds = {{
    {" time dt lag diffusion_lag relaxation_time ", {"τ", "ps", "fs", henon, "yr", "kpc/(km/s)"}},
    {" x y z length distance a radius outer_radius core_radius r peak_r gyration_radius end_to_end rmsd ",
     {"σ", "Å", "Å", henon, "au", "kpc"}},
    {" mass bound_mass enclosed_mass ", {"m", "g/mol", "g/mol", henon, "Msun", "Msun"}},
    {" speed vx vy vz radial_dispersion tangential_speed rotation ",
     {"σ/τ", "Å/ps", "Å/fs", henon, "au/yr", "km/s"}},
    {" force fx fy fz indenter_fx indenter_fy indenter_fz ",
     {"ε/σ", "eV/Å", "kcal/mol/Å", henon, "Msun au/yr²", "Msun (km/s)²/kpc"}},
    {" energy kinetic potential total conserved tail virial binding_energy ",
     {"ε", "eV", "kcal/mol", henon, "Msun au²/yr²", "Msun (km/s)²"}},
    {" temperature ", {"ε/k", "K", "K", "", "", ""}},
    {" pressure pressure_xx pressure_yy pressure_zz pressure_xy pressure_xz pressure_yz stress ",
     {"ε/σ³", "bar", "atm", "", "", ""}},
    {" volume ", {"σ³", "Å³", "Å³", henon, "au³", "kpc³"}},
    {" density core_density ", {"m/σ³", "g/mol/Å³", "g/mol/Å³", henon, "Msun/au³", "Msun/kpc³"}},
    {" inclination node argument mean_anomaly angle torsion ", {"°", "°", "°", "°", "°", "°"}},
    {" surface_density ", {"m/σ²", "g/mol/Å²", "g/mol/Å²", henon, "Msun/au²", "Msun/kpc²"}},
    {" msd msd_x msd_y msd_z gyration_radius_squared end_to_end_squared area_per_lipid ",
     {"σ²", "Å²", "Å²", henon, "au²", "kpc²"}},
    {" k peak_k ", {"1/σ", "1/Å", "1/Å", henon, "1/au", "1/kpc"}},
    {" number_density ", {"1/σ³", "1/Å³", "1/Å³", henon, "1/au³", "1/kpc³"}},
    {" diffusion ", {"σ²/τ", "Å²/ps", "Å²/fs", henon, "au²/yr", "kpc km/s"}},
    {" vacf ", {"σ²/τ²", "Å²/ps²", "Å²/fs²", henon, "au²/yr²", "(km/s)²"}},
    {" heat_current_x heat_current_y heat_current_z ", {"ε σ/τ", "eV Å/ps", "kcal/mol Å/fs", "", "", ""}},
    {" conductivity conductivity_x conductivity_y conductivity_z ",
     {"k/(σ τ)", "W/(m K)", "W/(m K)", "", "", ""}},
    {" viscosity viscosity_xy viscosity_xz viscosity_yz ", {"ε τ/σ³", "mPa s", "mPa s", "", "", ""}},
    // These stresses are per particle. In a table, the same names are pressures.
    {" stress_xx stress_yy stress_zz stress_xy stress_xz stress_yz ", {"ε", "bar Å³", "atm Å³", "", "", ""}},
}};

}  // namespace

std::string unit_of(std::string_view column, UnitSystem system) {
  const auto has_column = [&](const auto& term) { return term->label.column.value == column; };
  if (!column.empty() && std::ranges::any_of(term_kinds(), has_column)) column = "energy";
  const std::string word = " " + std::string(column) + " ";
  for (const ColumnKind& kind : kinds) {
    if (kind.columns.find(word) != std::string::npos) return kind.units.at(static_cast<size_t>(system));
  }
  return "";
}

std::string label_of(std::string_view column, std::optional<UnitSystem> system) {
  std::string label(column);
  std::ranges::replace(label, '_', ' ');
  const std::string unit = system ? unit_of(column, *system) : "";
  return unit.empty() ? label : label + " (" + unit + ")";
}

}  // namespace mote
