# Options for every target. Contraction is off so that a formula gives the same bits wherever it is
# inlined. Ignoring errno and traps changes no result, and lets loops with roots and selects vectorise.
add_library(mote_options INTERFACE)
target_include_directories(mote_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(mote_options INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)

set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                -ffp-contract=off -fno-math-errno -fno-trapping-math)
set(cuda_options -fmad=false --expt-relaxed-constexpr -lineinfo -Xcompiler=-Wall,-Wextra,-ffp-contract=off
                 -Xcompiler=-Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in "text" + std::string where there is none.
  list(APPEND cxx_options -Wno-restrict)
endif()
if(MOTE_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings -Xcompiler=-Werror)
endif()
target_compile_options(mote_options INTERFACE "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>>"
                                              "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>>"
                                              $<INSTALL_INTERFACE:-ffp-contract=off>)
