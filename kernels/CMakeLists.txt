find_sources(sources *.cpp EXCEPT "formula/compiler")
find_sources(launches launches.inc)
wrap_launches(cpu_launches kernels/cpu/runtime/operations.hpp _cpu.cpp ${launches})
add_library(mote_kernels STATIC ${sources} ${cpu_launches})
target_link_libraries(mote_kernels PUBLIC mote_options fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(FFTW_LIBRARY fftw3 REQUIRED)
find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)
target_include_directories(mote_kernels SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
target_link_libraries(mote_kernels PRIVATE ${FFTW_LIBRARY} ${FFTW_FLOAT_LIBRARY})
target_compile_options(mote_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wdouble-promotion>)

# Its files are slow for their loops, not their headers, so larger batches would only leave cores idle.
set_target_properties(mote_kernels PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
# The sweeps are the slowest, so an edit to one pass should rebuild no other.
find_sources(cpu_sweeps *_sweeps.cpp)
set_source_files_properties(${cpu_sweeps} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB potentials CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} potentials/*.hpp)
list(TRANSFORM potentials REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" potentials ${potentials})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/kernels/potential_headers.hpp CONTENT "${potentials}")
target_include_directories(mote_options INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>)

# Compiled in every build, so that it cannot rot unseen.
find_sources(all_launches *.inc)
wrap_launches(no_launches kernels/cuda/runtime/no_operations.hpp _none.cpp ${all_launches})
add_library(mote_without_cuda OBJECT cuda/runtime/unavailable.cpp ${no_launches})
target_link_libraries(mote_without_cuda PRIVATE mote_options)

if(MOTE_HAS_CUDA)
  find_sources(cuda_sources *.cu)
  wrap_launches(gpu_launches kernels/cuda/runtime/operations.cuh _gpu.cu ${launches})
  find_sources(sweeps *sweeps.inc EXCEPT "^formula")
  wrap_launches(gpu_sweeps kernels/cuda/short_range/sweeps.cuh _gpu.cu ${sweeps})
  target_sources(mote_kernels PRIVATE ${cuda_sources} ${gpu_launches} ${gpu_sweeps} formula/compiler.cpp
    ${PROJECT_BINARY_DIR}/generated/kernel_headers.cpp)
  # All that the tile kernel includes, for NVRTC.
  set(headers core/control.hpp cuda/runtime/dependent_launch.cuh cuda/runtime/limits.cuh
              cuda/short_range/small_sweep.cuh cuda/short_range/staging.cuh cuda/short_range/tile_sweep.cuh
              forces/force_output.hpp
              forces/pair_result.hpp formula/formula_pass.hpp formula/operation.hpp formula/scaled_number.hpp
              formula/standard_library.cuh integrate/verlet.hpp math/box.hpp math/portable.hpp math/random.hpp
              math/vec3.hpp neighbors/cell_grid.hpp neighbors/packed_position.hpp neighbors/tiles.hpp
              pair/pair_pass.hpp particles/particle_view.hpp)
  list(TRANSFORM headers PREPEND kernels/)
  embed_named_files(${PROJECT_SOURCE_DIR} "${headers}" kernels/formula/compiler.hpp mote::kernel_headers
                    ${PROJECT_BINARY_DIR}/generated/kernel_headers.cpp)
  target_include_directories(mote_kernels SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(mote_kernels INTERFACE MOTE_HAS_NVRTC)
  set_source_files_properties(formula/compiler.cpp PROPERTIES COMPILE_DEFINITIONS
    "MOTE_NVRTC_LIBRARY=\"libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}\";MOTE_NVRTC_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
  set_source_files_properties(cuda/runtime/transform.cu PROPERTIES
    COMPILE_DEFINITIONS "MOTE_CUFFT_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set_source_files_properties(cuda/runtime/find_gpu.cu PROPERTIES
    COMPILE_DEFINITIONS "MOTE_CUDA_ARCHITECTURES=\"${architectures}\"")
else()
  target_sources(mote_kernels PRIVATE $<TARGET_OBJECTS:mote_without_cuda>)
endif()
