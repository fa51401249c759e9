# Run while installing: copies the libraries that `program` needs, with their Debian packages' licences.
# The C and C++ runtimes stay the host's, since its graphics and CUDA drivers need those.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|stdc\\+\\+|gcc_s|z)\\.so")
file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/${library_folder} FOLLOW_SYMLINK_CHAIN)

function(install_licence package)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  if(EXISTS ${licence})
    file(INSTALL ${licence} DESTINATION ${CMAKE_INSTALL_PREFIX}/${licence_folder}/${package})
  else()
    message(WARNING "Found no licence for ${package}. Add it before you pass the archive on.")
  endif()
endfunction()

foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]*" package "${owner}")
  if(NOT package)
    set(package ${name})
  endif()
  install_licence(${package})
endforeach()
# These are compiled in.
foreach(package libcli11-dev libimgui-dev libstb-dev)
  install_licence(${package})
endforeach()
if(EXISTS /usr/share/common-licenses)
  file(INSTALL /usr/share/common-licenses DESTINATION ${CMAKE_INSTALL_PREFIX}/${licence_folder})
endif()
