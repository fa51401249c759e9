find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

find_sources(sources *.cpp)
nanobind_add_module(mote_python NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(mote_python PRIVATE mote_viewing mote_io mote_without_mpi)
# Another module may bring its own CUDA runtime or fmt, and neither may take the other's.
target_link_options(mote_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/mote)
set_target_properties(mote_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# The build folder then holds a whole package.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/mote mote/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/mote/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(mote mote_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mote_python LIBRARY DESTINATION mote)
  install(TARGETS mote RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
