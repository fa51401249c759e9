# Writes a source file that holds inputs/, so that `mote new` works wherever the program is copied.
function(embed_examples output)
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/inputs/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})
  set(entries "")
  foreach(example IN LISTS examples)
    if(IS_DIRECTORY ${example})
      continue()
    endif()
    cmake_path(GET example FILENAME name)
    file(READ ${example} text)
    string(APPEND entries "      {\"${name}\", R\"example(${text})example\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "app/examples.hpp"

const std::vector<mote::ExampleFile>& mote::example_files() {
  static const std::vector<ExampleFile> files = {
@entries@  };
  return files;
}
]])
endfunction()
