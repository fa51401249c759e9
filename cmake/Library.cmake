# The C++ library, with a package for find_package(mote). It is large, so it is installed only when asked for by name.
include(CMakePackageConfigHelpers)

set(component COMPONENT library EXCLUDE_FROM_ALL)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mote)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/mote)

set_target_properties(mote_io PROPERTIES EXPORT_NAME mote)
target_include_directories(mote_options INTERFACE $<INSTALL_INTERFACE:${header_folder}>)
install(TARGETS mote_io mote_sim mote_kernels mote_options EXPORT mote ARCHIVE ${component})
install(EXPORT mote NAMESPACE mote:: FILE mote-targets.cmake DESTINATION ${package_folder} ${component})
install(DIRECTORY kernels sim io ${PROJECT_BINARY_DIR}/generated/io ${PROJECT_BINARY_DIR}/generated/kernels
        DESTINATION ${header_folder} ${component} FILES_MATCHING PATTERN *.hpp)

configure_file(cmake/mote-config.cmake.in mote-config.cmake @ONLY)
write_basic_package_version_file(mote-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mote-config.cmake ${PROJECT_BINARY_DIR}/mote-config-version.cmake
        DESTINATION ${package_folder} ${component})
