find_package(ZLIB REQUIRED)

find_sources(sources *.cpp EXCEPT mpi_communicator)
add_library(mote_sim STATIC ${sources})
target_link_libraries(mote_sim PUBLIC mote_kernels PRIVATE ZLIB::ZLIB)

# Only the program links one of these. The second is compiled in every build, so that it cannot rot unseen.
if(MOTE_HAS_MPI)
  add_library(mote_with_mpi OBJECT comm/mpi_communicator.cpp)
  target_link_libraries(mote_with_mpi PRIVATE mote_sim PUBLIC MPI::MPI_CXX)
endif()
add_library(mote_without_mpi OBJECT comm/unavailable.cpp)
target_link_libraries(mote_without_mpi PRIVATE mote_sim)
