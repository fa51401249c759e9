add_library(mote_sim STATIC
  archive.cpp
  blow_up.cpp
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
  observables/column_units.cpp
  observables/sample.cpp
  observables/statistics.cpp
  orbital_elements.cpp
  particles.cpp
  sanity.cpp
  schedule.cpp
  stages.cpp
  units.cpp
  view/column_reader.cpp
  view/glimpse.cpp
  view/ticks.cpp
  view/view_checks.cpp)
target_link_libraries(mote_sim PUBLIC mote_kernels)
add_subdirectory(builders)
