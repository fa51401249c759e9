find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(yaml-cpp REQUIRED)
# The target gained its namespace in yaml-cpp 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/io/version.hpp)

add_library(mote_io STATIC
  checkpoint/checkpoint_file.cpp
  checkpoint/checkpoint_store.cpp
  checkpoint/copy_archives.cpp
  checkpoint/packed_entries.cpp
  checkpoint/rollback.cpp
  checkpoint/run_identity.cpp
  checkpoint/stored_system.cpp
  checksum.cpp
  deck/codecs.cpp
  deck/completion.cpp
  deck/copies_completion.cpp
  deck/deck.cpp
  deck/declarations.cpp
  deck/dimension_completion.cpp
  deck/dynamics_completion.cpp
  deck/force_declarations.cpp
  deck/key_path.cpp
  deck/keys.cpp
  deck/material_codecs.cpp
  deck/material_completion.cpp
  deck/molecule_completion.cpp
  deck/observe_completion.cpp
  deck/observe_declarations.cpp
  deck/output_declarations.cpp
  deck/pair_declarations.cpp
  deck/part_completion.cpp
  deck/part_declarations.cpp
  deck/quantity.cpp
  deck/reference.cpp
  deck/sharing.cpp
  deck/stage_declarations.cpp
  deck/sweep.cpp
  deck/view_declarations.cpp
  deck/yaml.cpp
  document.cpp
  output/copy_means.cpp
  output/live_channel.cpp
  output/outcomes.cpp
  output/output_checks.cpp
  output/picture_folder.cpp
  output/folder_lock.cpp
  output/folder_record.cpp
  output/results_table.cpp
  output/unrecorded_files.cpp
  output/run_folder.cpp
  output/snapshot_writer.cpp
  output/summary.cpp
  output/sweep_folder.cpp
  output/text_snapshots.cpp
  output_file.cpp
  report/report.cpp
  report/stage_charts.cpp
  report/svg_chart.cpp
  report/sweep_charts.cpp
  text_input.cpp)
target_include_directories(mote_io PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(mote_io PUBLIC mote_sim PRIVATE HDF5::HDF5 yaml-cpp::yaml-cpp Threads::Threads ZLIB::ZLIB)
add_subdirectory(formats)
