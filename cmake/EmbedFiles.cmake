# Writes a source file that holds a folder's text files, so that the program works wherever it is copied.
# `header` declares `function`, which returns a vector of {name, text}.
function(embed_files folder header function output)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(entries "")
  foreach(path IN LISTS paths)
    if(IS_DIRECTORY ${path})
      continue()
    endif()
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"

auto @function@() -> decltype(@function@()) {
  static const std::remove_cvref_t<decltype(@function@())> files = {
@entries@  };
  return files;
}
]])
endfunction()
