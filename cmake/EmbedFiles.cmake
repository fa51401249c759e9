# Writes a source file that holds these text files below `root`, so that the program works wherever it is
# copied. `header` declares `function`, which returns a vector of {name, text}.
function(embed_named_files root names header function output)
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${name})
    file(READ ${root}/${name} text)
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

# The same for all the files of one folder.
function(embed_files folder header function output)
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB names LIST_DIRECTORIES false RELATIVE ${root} CONFIGURE_DEPENDS ${root}/*)
  embed_named_files(${root} "${names}" ${header} ${function} ${output})
endfunction()
