find_package(Catch2 REQUIRED)

find_sources(sources *.cpp EXCEPT "^(fuzz|outside)/")
add_executable(mote_tests ${sources})
target_link_libraries(mote_tests PRIVATE mote_io Catch2::Catch2)
target_compile_definitions(mote_tests PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is in the libraries, and the tests compile in half the time without full optimisation.
target_compile_options(mote_tests PRIVATE -O1)

set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Each test is its own process, so that a skip shows as one.
include(Catch)
catch_discover_tests(mote_tests PROPERTIES SKIP_RETURN_CODE 77)

add_subdirectory(fuzz)

find_program(MOTE_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin DOC "A Python with tools/requirements.txt")
file(GLOB command_tests CONFIGURE_DEPENDS app/test_*.py)
foreach(script IN LISTS command_tests)
  cmake_path(GET script STEM name)
  add_test(NAME "commands: ${name}" COMMAND ${MOTE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties("commands: ${name}" PROPERTIES ENVIRONMENT "MOTE=$<TARGET_FILE:mote>;MOTE_CMAKE=${CMAKE_COMMAND}")
endforeach()
