add_library(mote_sim STATIC
  archive.cpp
  blow_up.cpp
  builders/assemble.cpp
  builders/lattice.cpp
  builders/modifiers.cpp
  builders/plummer.cpp
  builders/type_table.cpp
  engine.cpp
  footprint.cpp
  forces/force_field.cpp
  forces/gravity_term.cpp
  forces/lennard_jones_term.cpp
  integrators/verlet.cpp
  names.cpp
  neighbors/cell_order.cpp
  neighbors/grid_layout.cpp
  neighbors/tile_lists.cpp
  observables/sample.cpp
  observables/statistics.cpp
  particles.cpp
  sanity.cpp
  schedule.cpp
  stages.cpp
  units.cpp)
target_link_libraries(mote_sim PUBLIC mote_kernels)
