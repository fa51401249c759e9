find_package(Catch2 REQUIRED)

add_executable(mote_tests
  io/csv_table_test.cpp
  io/deck_test.cpp
  io/format_round_trips_test.cpp
  io/lammps_data_test.cpp
  io/sweep_test.cpp
  io/text_formats_test.cpp
  io/viewing_files_test.cpp
  kernels/physics_test.cpp
  kernels/primitives_test.cpp
  sim/builders_test.cpp
  sim/gravity_builders_test.cpp
  sim/material_builders_test.cpp
  sim/topology_assembly_test.cpp
  sim/molecule_builder_test.cpp
  sim/molecules_reference_test.cpp
  sim/constraints_test.cpp
  sim/coulomb_test.cpp
  sim/dynamics_test.cpp
  sim/ensembles_test.cpp
  sim/fmm_test.cpp
  sim/formula_test.cpp
  sim/materials_reference_test.cpp
  sim/terms_test.cpp
  sim/gravity_test.cpp
  sim/observables_test.cpp
  sim/orbits_test.cpp
  sim/lennard_jones_test.cpp
  sim/neighbor_lists_test.cpp
  sim/particle_fields_test.cpp
  sim/repeatability_test.cpp
  sim/schedule_test.cpp
  sim/view_test.cpp
  support/main.cpp
  support/support.cpp)
target_link_libraries(mote_tests PRIVATE mote_io Catch2::Catch2)
target_compile_definitions(mote_tests PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is in the libraries, and the tests compile in half the time without full optimisation.
target_compile_options(mote_tests PRIVATE -O1)

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Each test is its own process, so that a skip shows as one.
include(Catch)
catch_discover_tests(mote_tests PROPERTIES SKIP_RETURN_CODE 77)

add_subdirectory(fuzz)

find_program(MOTE_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin DOC "A Python with tools/requirements.txt")
file(GLOB command_tests CONFIGURE_DEPENDS app/test_*.py)
foreach(script IN LISTS command_tests)
  cmake_path(GET script STEM name)
  add_test(NAME "commands: ${name}" COMMAND ${MOTE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties("commands: ${name}" PROPERTIES ENVIRONMENT "MOTE=$<TARGET_FILE:mote>;MOTE_CMAKE=${CMAKE_COMMAND}")
endforeach()
