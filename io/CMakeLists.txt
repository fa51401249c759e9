find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

find_package(yaml-cpp REQUIRED)
# The target gained its namespace in yaml-cpp 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/io/version.hpp)

find_sources(sources *.cpp)
add_library(mote_io STATIC ${sources})
target_include_directories(mote_io PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(mote_io PUBLIC mote_sim PRIVATE HDF5::HDF5 yaml-cpp::yaml-cpp Threads::Threads )
