find_package(CLI11 REQUIRED)

add_executable(mote
  bench.cpp
  check.cpp
  device_choice.cpp
  forces.cpp
  info.cpp
  main.cpp
  messages.cpp
  progress.cpp
  run.cpp)
target_link_libraries(mote PRIVATE mote_io CLI11::CLI11)
