add_library(mote_kernels STATIC
  core/device.cpp
  core/profile.cpp
  core/shared_library.cpp
  cpu/build_lists.cpp
  cpu/charges.cpp
  cpu/clusters.cpp
  cpu/cpu_device.cpp
  cpu/direct_gravity.cpp
  cpu/fmm.cpp
  cpu/force_operations.cpp
  cpu/gravity_query.cpp
  cpu/observe.cpp
  cpu/orbits.cpp
  cpu/pair_forces.cpp
  cpu/sort.cpp
  cpu/step_operations.cpp
  cpu/transform.cpp
  formula/program.cpp)
target_link_libraries(mote_kernels PUBLIC mote_options fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3 REQUIRED)
find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)
target_include_directories(mote_kernels SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(mote_kernels PRIVATE ${FFTW_LIBRARY} ${FFTW_FLOAT_LIBRARY})
target_compile_options(mote_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wdouble-promotion>)

# Its files are slow for their loops, not their headers, so larger batches would only leave cores idle.
set_target_properties(mote_kernels PROPERTIES UNITY_BUILD_BATCH_SIZE 8)

file(GLOB potentials CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} potentials/*.hpp)
list(TRANSFORM potentials REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" potentials ${potentials})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/kernels/potential_headers.hpp CONTENT "${potentials}")
target_include_directories(mote_options INTERFACE ${PROJECT_BINARY_DIR}/generated)

# Compiled in every build, so that it cannot rot unseen.
add_library(mote_without_cuda OBJECT cuda/unavailable.cpp)
target_link_libraries(mote_without_cuda PRIVATE mote_options)

if(MOTE_HAS_CUDA)
  target_sources(mote_kernels PRIVATE
    cuda/build_dense_lists.cu
    cuda/build_lists.cu
    cuda/charges.cu
    cuda/clusters.cu
    cuda/direct_gravity.cu
    cuda/find_gpu.cu
    cuda/fmm.cu
    cuda/force_operations.cu
    cuda/formula_launch.cu
    cuda/gpu_device.cu
    cuda/gravity_query.cu
    cuda/observe.cu
    cuda/operations.cu
    cuda/orbits.cu
    cuda/pair_forces.cu
    cuda/sort_and_scan.cu
    cuda/step_operations.cu
    cuda/transform.cu
    formula/compiler.cpp
    ${PROJECT_BINARY_DIR}/generated/kernel_headers.cpp)
  # All that the tile kernel includes, for NVRTC.
  set(headers core/box.hpp core/control.hpp core/portable.hpp core/vec3.hpp cuda/early_start.cuh cuda/limits.cuh
              cuda/staging.cuh
              cuda/tile_sweep.cuh formula/formula_pass.hpp formula/operation.hpp formula/scaled_number.hpp
              formula/standard_library.cuh ops/cell_grid.hpp
              ops/force_output.hpp ops/integrate.hpp ops/pair_pass.hpp ops/particle_view.hpp ops/sites.hpp
              ops/tiles.hpp physics/pair_result.hpp physics/random.hpp)
  list(TRANSFORM headers PREPEND kernels/)
  embed_named_files(${PROJECT_SOURCE_DIR} "${headers}" kernels/formula/compiler.hpp mote::kernel_headers
                    ${PROJECT_BINARY_DIR}/generated/kernel_headers.cpp)
  target_include_directories(mote_kernels SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(mote_kernels INTERFACE MOTE_HAS_NVRTC)
  set_source_files_properties(formula/compiler.cpp PROPERTIES COMPILE_DEFINITIONS
    "MOTE_NVRTC_LIBRARY=\"libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}\";MOTE_NVRTC_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
  set_source_files_properties(cuda/transform.cu PROPERTIES
    COMPILE_DEFINITIONS "MOTE_CUFFT_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set_source_files_properties(cuda/find_gpu.cu PROPERTIES
    COMPILE_DEFINITIONS "MOTE_CUDA_ARCHITECTURES=\"${architectures}\"")
else()
  target_sources(mote_kernels PRIVATE $<TARGET_OBJECTS:mote_without_cuda>)
endif()
