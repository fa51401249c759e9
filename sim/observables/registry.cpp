// The observables. Each line calls a function in its observable's file, which adds one kind or several.
#include "sim/config/observable_kind.hpp"

#define MOTE_OBSERVABLES(add) \
  void add(ObservableKinds&); \
  add(kinds)

namespace mote {

static ObservableKinds register_observables() {
  ObservableKinds kinds;
  MOTE_OBSERVABLES(add_gravity_observables);
  MOTE_OBSERVABLES(add_stress_observables);
  MOTE_OBSERVABLES(add_structure_counts);
  MOTE_OBSERVABLES(add_chain_size);
  MOTE_OBSERVABLES(add_density);
  MOTE_OBSERVABLES(add_rdf);
  MOTE_OBSERVABLES(add_structure_factor);
  MOTE_OBSERVABLES(add_profile);
  MOTE_OBSERVABLES(add_time_correlations);
  MOTE_OBSERVABLES(add_group_shapes);
  MOTE_OBSERVABLES(add_group_geometry);
  MOTE_OBSERVABLES(add_group_force);
  MOTE_OBSERVABLES(add_defects);
  MOTE_OBSERVABLES(add_heat_current);
  MOTE_OBSERVABLES(add_green_kubo);
  MOTE_OBSERVABLES(add_power_spectrum);
  MOTE_OBSERVABLES(add_halo_observables);
  return kinds;
}

const ObservableKinds& observable_kinds() {
  static const ObservableKinds kinds = register_observables();
  return kinds;
}

}  // namespace mote
