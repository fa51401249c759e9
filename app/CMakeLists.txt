find_package(CLI11 REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
embed_examples(${PROJECT_BINARY_DIR}/generated/examples.cpp)

add_executable(mote
  ${PROJECT_BINARY_DIR}/generated/examples.cpp
  bench.cpp
  check.cpp
  device_choice.cpp
  forces.cpp
  info.cpp
  job.cpp
  main.cpp
  messages.cpp
  new.cpp
  progress.cpp
  run.cpp
  run_outputs.cpp
  starting_point.cpp
  stop_requests.cpp)
target_link_libraries(mote PRIVATE mote_io CLI11::CLI11)
