add_library(mote_kernels STATIC
  core/device.cpp
  cpu/build_lists.cpp
  cpu/cpu_device.cpp
  cpu/direct_gravity.cpp
  cpu/fmm.cpp
  cpu/gravity_query.cpp
  cpu/observe.cpp
  cpu/pair_forces.cpp)
target_link_libraries(mote_kernels PUBLIC mote_options fmt::fmt OpenMP::OpenMP_CXX)
target_compile_options(mote_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wdouble-promotion>)

# Compiled in every build, so that it cannot rot unseen.
add_library(mote_without_cuda OBJECT cuda/unavailable.cpp)
target_link_libraries(mote_without_cuda PRIVATE mote_options)

if(MOTE_HAS_CUDA)
  target_sources(mote_kernels PRIVATE
    cuda/build_lists.cu
    cuda/direct_gravity.cu
    cuda/fmm.cu
    cuda/gpu_device.cu
    cuda/gravity_query.cu
    cuda/observe.cu
    cuda/operations.cu
    cuda/pair_forces.cu
    cuda/sort_and_scan.cu)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set_source_files_properties(cuda/gpu_device.cu PROPERTIES
    COMPILE_DEFINITIONS "MOTE_CUDA_ARCHITECTURES=\"${architectures}\"")
else()
  target_sources(mote_kernels PRIVATE $<TARGET_OBJECTS:mote_without_cuda>)
endif()
