find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

find_package(pugixml REQUIRED)
# Not every package of NetCDF brings a file for find_package.
find_path(NETCDF_INCLUDE_DIR netcdf.h REQUIRED)
find_library(NETCDF_LIBRARY netcdf REQUIRED)
find_package(yaml-cpp REQUIRED)
# The target gained its namespace in yaml-cpp 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/io/version.hpp)

find_sources(sources *.cpp)
add_library(mote_io STATIC ${sources})
target_include_directories(mote_io SYSTEM PRIVATE ${NETCDF_INCLUDE_DIR})
target_link_libraries(mote_io PUBLIC mote_sim PRIVATE HDF5::HDF5 ${NETCDF_LIBRARY} pugixml::pugixml yaml-cpp::yaml-cpp Threads::Threads)
