find_package(CLI11 REQUIRED)

embed_files(inputs app/examples.hpp mote::example_files ${PROJECT_BINARY_DIR}/generated/examples.cpp)

add_executable(mote
  ${PROJECT_BINARY_DIR}/generated/examples.cpp
  batch.cpp
  bench.cpp
  check.cpp
  completion.cpp
  convert.cpp
  device_choice.cpp
  followers.cpp
  forces.cpp
  info.cpp
  job.cpp
  job_group.cpp
  job_messages.cpp
  job_plan.cpp
  limits.cpp
  main.cpp
  messages.cpp
  new.cpp
  plot.cpp
  progress.cpp
  run.cpp
  run_outputs.cpp
  starting_point.cpp
  stop_requests.cpp
  workloads.cpp)
target_link_libraries(mote PRIVATE mote_io CLI11::CLI11)

if(MOTE_HAS_MPI)
  target_link_libraries(mote PRIVATE mote_with_mpi)
else()
  target_link_libraries(mote PRIVATE mote_without_mpi)
endif()

# Compiled in every build, so that it cannot rot unseen.
add_library(mote_without_viz OBJECT viewing/unavailable.cpp)
target_link_libraries(mote_without_viz PRIVATE mote_io)

if(MOTE_HAS_VIZ)
  target_sources(mote PRIVATE viewing/opening.cpp viewing/path_source.cpp viewing/pictures.cpp viewing/stored_frames.cpp viewing/view.cpp)
  target_link_libraries(mote PRIVATE mote_viz)
else()
  target_link_libraries(mote PRIVATE mote_without_viz)
endif()
