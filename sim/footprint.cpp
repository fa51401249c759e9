#include "sim/footprint.hpp"

#include "kernels/ops/gravity_pass.hpp"
#include "sim/coulomb/ewald_plan.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/forces/gravity_plan.hpp"

#include "sim/neighbors/grid_layout.hpp"
#include "sim/particles.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

/// Keys and indices before and after a sort, and the sort's own scratch copy.
constexpr double sort_bytes = 3 * (sizeof(uint64_t) + sizeof(int32_t));

double list_bytes(const ForcesConfig& forces, const System& system, Precision precision) {
  const ListRange range = list_range_of(forces, system);
  const double neighbors = usual_neighbors(system, range);
  // Room is kept for the longest list, which in a liquid is a few standard deviations above the mean.
  const double entries = 1.0625 * (neighbors + 1.5 * std::sqrt(neighbors)) + 4;
  const size_t typed = with_real(precision, []<class Real>(Real) { return 2 * sizeof(Site<Real>); });
  // Terms that need to know their neighbours copy each one's offset, and the many-body ones add a gradient.
  const double copies =
      (forces.sw ? 0.875 : 0) + (forces.tersoff ? 0.875 : 0) + (forces.has_friction() ? 0.5 : 0);
  constexpr double tile_tables = 16;
  return entries * (sizeof(uint16_t) + copies * static_cast<double>(typed)) +
         static_cast<double>(typed + sizeof(QuantizedSite) + (forces.eam ? typed / 2 : 0)) + sort_bytes +
         tile_tables;
}

/// For each particle: its charge, its copies for the sweep, the mesh and the check, and its share of the
/// mesh.
double coulomb_bytes(const CoulombConfig& coulomb, const System& system, Precision precision) {
  return with_real(precision, [&]<class Real>(Real) {
    const double near =
        20 + sizeof(Site<Real>) + 48.0 * static_cast<double>(system.topology.bonds.size()) / system.size();
    if (coulomb.method != CoulombMethod::pme) return near;
    const EwaldPlan plan =
        plan_ewald(ChargeCensus(system.charge), system.state.box, *coulomb.cutoff, *coulomb.accuracy);
    return near + sizeof(MeshSite<Real>) + sizeof(MeshReading<Real>) + sizeof(MeshSite<double>) +
           sizeof(MeshReading<double>) + sizeof(Vec3d) +
           4.0 * sizeof(Real) * plan.shape.points() / system.size();
  });
}

}  // namespace

double device_bytes_needed(const ForcesConfig& forces, const System& system, Precision precision) {
  double bytes = 0;
  for (const FieldInfo& field : field_table) {
    bytes +=
        static_cast<double>(field.bytes_per_particle()) * (forces.needs_lists() && field.travels ? 2 : 1);
  }
  if (forces.needs_lists()) bytes += list_bytes(forces, system, precision);
  if (!forces.only_gravity()) {
    const size_t tally = precision == Precision::mixed ? sizeof(Tally<float>) : sizeof(Tally<double>);
    const size_t links = 32 * system.topology.bonds.size() + 48 * system.topology.angles.size() +
                         80 * (system.topology.dihedrals.size() + system.topology.impropers.size());
    bytes +=
        static_cast<double>(tally * energy_names(forces).size()) + static_cast<double>(links) / system.size();
  }
  if (forces.coulomb) bytes += coulomb_bytes(*forces.coulomb, system, precision);
  if (!system.constraints.empty()) bytes += sizeof(Tally<double>) + sizeof(Star) / 3.0;
  if (!forces.external.empty()) bytes += sizeof(Tally<double>);
  if (forces.gravity && uses_fmm(*forces.gravity, system)) {
    // Cells, expansions and lists, as measured on a Plummer sphere; the lists grow as the accuracy tightens.
    const double tree =
        (precision == Precision::mixed ? 46 : 84) + 20 * std::pow(1e-3 / forces.gravity->accuracy, 0.4);
    bytes += sort_bytes + sizeof(Body) + sizeof(Tally<double>) + tree;
  } else if (forces.gravity) {
    bytes += sort_bytes + sizeof(Body) + sizeof(Tally<double>) +
             sizeof(uint64_t) * gravity_sums_per_body * FixedPointSums::planes;
  }
  return bytes * system.size();
}

}  // namespace mote
