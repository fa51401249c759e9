# Sets `result` to the files of the present folder, at any depth, that match these patterns. It leaves out those
# that stand in for a missing library, and any that match EXCEPT.
function(find_sources result)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXCEPT "")
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${given_UNPARSED_ARGUMENTS})
  list(FILTER found EXCLUDE REGEX "unavailable\\.cpp$")
  if(given_EXCEPT)
    list(FILTER found EXCLUDE REGEX "${given_EXCEPT}")
  endif()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Sets `result` to a generated source for each list of operations, which compiles it under the macros of
# `backend`. The sources end in `suffix`.
function(wrap_launches result backend suffix)
  set(sources "")
  foreach(launches IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${launches} name)
    set(source ${PROJECT_BINARY_DIR}/generated/launches/${name}${suffix})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${backend}\"\n#include \"kernels/${launches}\"\n")
    list(APPEND sources ${source})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
