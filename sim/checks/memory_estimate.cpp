#include "sim/checks/memory_estimate.hpp"

#include "sim/base/precision.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/neighbors/grid_layout.hpp"
#include "sim/observables/common/cell_list.hpp"

namespace mote {
namespace {

double engine_bytes(const ForcesConfig& forces, const System& system, Precision precision) {
  const bool has_lists =
      forces.needs_lists() && std::ranges::none_of(kinds_in(forces), [&](const TermKind* kind) {
        return kind->has_own_lists(forces, system);
      });
  MemoryQuery query{forces, system, precision};
  query.position_bytes =
      with_real(precision, []<class Real>(Real) { return double{sizeof(PackedPosition<Real>)}; });
  double bytes = 0;
  for (const FieldLayout& field : field_layouts())
    bytes += static_cast<double>(field.bytes_per_particle()) * (has_lists && field.travels ? 2 : 1);
  if (has_lists) {
    const double neighbors = usual_neighbors(system, list_range_of(forces, system));
    // Room is kept for the longest list, which in a liquid is a few standard deviations above the mean.
    query.list_entries = 1.0625 * (neighbors + 1.5 * std::sqrt(neighbors)) + 4;
    constexpr double tile_tables = 16;
    bytes += query.list_entries * sizeof(uint16_t) + 2 * query.position_bytes + sizeof(QuantizedPosition) +
             sort_bytes + tile_tables;
  }
  // Gravity sums its energies in double.
  const bool is_mixed = precision == Precision::mixed && !forces.only_gravity();
  bytes += static_cast<double>((is_mixed ? sizeof(EnergyVirial<float>) : sizeof(EnergyVirial<double>)) *
                               energy_names(forces).size());
  for (const TermKind* kind : kinds_in(forces)) bytes += kind->bytes_per_particle(query);
  if (!system.constraints.empty()) bytes += sizeof(EnergyVirial<double>) + sizeof(ShakeCluster) / 3.0;
  // Each particle has room for a network's work, with about two links.
  if (!system.constraints.links.empty()) bytes += sizeof(NetworkAtom) + 2 * sizeof(LinkState);
  return bytes * system.size();
}

double observables_bytes(Required<ObservableKind::Bytes> ObservableKind::*which, const Config& config,
                         const System& system) {
  double bytes = 0;
  for (const ObservableConfig& observable : config.observe) {
    if (const ObservableKind::Bytes count = (observable.info().*which).value)
      bytes += count(observable, config, system);
  }
  return bytes;
}

double system_bytes(const System& system) {
  const auto bytes_of = [](const auto&... arrays) { return (std::span(arrays).size_bytes() + ...); };
  size_t bytes = bytes_of(system.state.position, system.state.velocity);
  System::for_each_constant_array(system, [&](const auto& values) { bytes += bytes_of(values); });
  for (const BondedList* interactions : system.topology.kinds())
    bytes += bytes_of(interactions->members, interactions->type);
  for (const auto& [name, tags] : system.groups) bytes += bytes_of(tags);
  return static_cast<double>(bytes);
}

}  // namespace

double device_bytes_needed(const Config& config, const System& system, Precision precision) {
  double bytes = engine_bytes(config.forces, system, precision);
  for (const StageConfig& stage : config.run) {
    if (stage.forces) bytes = std::max(bytes, engine_bytes(config.forces_of(stage), system, precision));
  }
  bytes += observables_bytes(&ObservableKind::device_bytes, config, system);
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  if (contents && contents->has(SnapshotField::cna)) bytes += (search_bytes + sizeof(double)) * system.size();
  return bytes;
}

double checkpoint_bytes(const Config& config, const System& system) {
  const double bytes = system.size() * (config.forces.needs_lists() ? 108.0 : 84.0);
  return bytes + observables_bytes(&ObservableKind::checkpoint_bytes, config, system);
}

double host_bytes_needed(const Config& config, const System& system, int64_t at_once) {
  constexpr double program = 26e6;
  const auto copies = static_cast<double>(config.copies.value_or(1));
  const double all = system.size();
  // A batch has its own copy of each system, and a checkpoint stacks the copies' archives once more.
  const double kept = system_bytes(system) * (copies + (at_once > 1 ? static_cast<double>(at_once) : 0));
  const double checkpoint = checkpoint_bytes(config, system) * (config.copies ? 2 * copies : 1);
  // Output takes the particles off the device in one frame, and puts them in order in another.
  constexpr double frame = 2 * sizeof(Vec3d) + sizeof(Vec3i) + sizeof(int32_t);
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  const double snapshots =
      contents ? (3 * frame + 2 * sizeof(double) * contents->reals_beside_position()) * all : 0;
  return program + kept + snapshots + std::max(checkpoint, 2 * frame * all);
}

}  // namespace mote
