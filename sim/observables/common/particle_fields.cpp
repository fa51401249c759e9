#include "sim/observables/common/particle_fields.hpp"

#include "kernels/observe/cell_list.hpp"
#include "kernels/observe/common_neighbors.hpp"
#include "kernels/observe/stress.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/cell_list.hpp"

namespace mote {
namespace {

/// The volume spans the box along its periodic axes, and the particles along the others.
double occupied_volume(Replica replica) {
  const Box& box = replica.box();
  if (box.fully_periodic()) return box.volume();
  const Bounds bounds =
      Bounds::from(observed_totals(replica, replica.count(), FindBounds{replica.view(), true}));
  Vec3d extent = box.size;
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) extent[axis] *= bounds.high[axis] - bounds.low[axis];
  }
  const double volume = extent.x * extent.y * extent.z;
  const double longest = std::max({extent.x, extent.y, extent.z});
  return volume > 0 ? volume : longest > 0 ? std::pow(longest, 3) : 1;
}

}  // namespace

void queue_stress(Replica replica, std::span<const EnergyVirial<double>> per_atom, int component,
                  std::span<double> by_tag) {
  const SumMomentumFlux flux{replica.view(), {}, per_atom, replica.units().mv2_to_energy};
  replica.device().for_each({}, replica.count(),
                            StoreStress{flux, component, replica.units().energy_density_to_pressure, by_tag});
}

void queue_structures(Replica replica, CellList& list, std::span<double> by_tag) {
  // A sphere as wide in radius as a cube of five atoms holds the 14 nearest in any close packing.
  constexpr double wanted_in_cell = 5;
  constexpr int most_tries = 12;
  constexpr double widths_searched = 4;
  const int32_t total = replica.system().total();
  double width = std::cbrt(wanted_in_cell * occupied_volume(replica) / total);
  CellListView cells = list.build(replica, width, widths_searched * width);
  // With vacuum about, the atoms are denser than that volume says, and the search would be slow.
  for (int tries = 0; tries < most_tries; ++tries) {
    const double in_cell = observed_totals(replica, cells.count(), SumCrowding{cells})[0] / total;
    if (in_cell < 3 * wanted_in_cell) break;
    width *= std::cbrt(1.5 * wanted_in_cell / in_cell);
    cells = list.build(replica, width, widths_searched * width);
  }
  list.collect(by_tag, [&](std::span<double> codes) {
    replica.device().for_each({}, cells.count(), ClassifyPoints{cells, width, codes});
  });
}

Named<std::vector<double>> particle_fields(Replica replica, std::span<const SnapshotField> fields) {
  const auto wants = [&](SnapshotField field) { return std::ranges::count(fields, field) > 0; };
  Named<std::vector<double>> found;
  if (!wants(SnapshotField::stress) && !wants(SnapshotField::cna)) return found;
  const int32_t count = replica.count();
  const Buffer<double> values(replica.device(), count);
  if (wants(SnapshotField::stress)) {
    const Replica::EnergyVirials per_atom = replica.per_atom_energy_virials();
    for (int component = 0; component < std::ssize(stress_names); ++component) {
      queue_stress(replica, per_atom.values, component, values.span());
      found.emplace_back(stress_names.at(component), values.download());
    }
  }
  if (wants(SnapshotField::cna)) {
    CellList list(replica.device(), count);
    queue_structures(replica, list, values.span());
    found.emplace_back(cna_name, values.download());
  }
  return found;
}

}  // namespace mote
