cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} CACHE STRING "")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE} CACHE STRING "")
endif()

# FindHDF5 needs C.
project(mote VERSION 0.1.0 LANGUAGES C CXX)

set(MOTE_CUDA AUTO CACHE STRING "Build the GPU back end: AUTO (if nvcc is found), ON or OFF")
set(MOTE_VIZ AUTO CACHE STRING "Build the viewer: AUTO (if its headers are found), ON or OFF")
option(MOTE_TESTS "Build the tests" ON)
option(MOTE_FUZZ "Link the fuzz targets with libFuzzer; needs Clang" OFF)
option(MOTE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Cuda.cmake)
include(cmake/CompilerOptions.cmake)
include(cmake/EmbedFiles.cmake)
include(cmake/Viewer.cmake)

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

add_subdirectory(kernels)
add_subdirectory(sim)
add_subdirectory(io)
if(MOTE_HAS_VIZ)
  add_subdirectory(viz)
endif()
add_subdirectory(app)

if(MOTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
