find_package(CLI11 REQUIRED)

embed_files(inputs app/commands/examples.hpp mote::example_files ${PROJECT_BINARY_DIR}/generated/examples.cpp)

find_sources(sources *.cpp EXCEPT "^(viewing|python)/")
add_executable(mote ${PROJECT_BINARY_DIR}/generated/examples.cpp ${sources})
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
  find_sources(viewing viewing/*.cpp)
  add_library(mote_viewing STATIC ${viewing})
  target_link_libraries(mote_viewing PRIVATE mote_io mote_viz)
else()
  add_library(mote_viewing ALIAS mote_without_viz)
endif()
target_link_libraries(mote PRIVATE mote_viewing)

if(MOTE_PYTHON_MODULE)
  add_subdirectory(python)
endif()
