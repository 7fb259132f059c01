# Two components: "runtime" is the program and its manual, and is what the packages hold;
# "development" is the libraries, their headers and the CMake package.
include(CMakePackageConfigHelpers)

install(TARGETS jddr RUNTIME_DEPENDENCY_SET jddr_libraries RUNTIME COMPONENT runtime)
install(FILES README.md LICENSE TYPE DOC COMPONENT runtime)
install(DIRECTORY docs TYPE DOC COMPONENT runtime)

# The tarball carries the shared libraries that a bare system lacks; the .deb depends on them.
# DT_RPATH, unlike DT_RUNPATH, also serves those libraries' own dependencies.
# It is set when linking: room that is kept for it would have the working folder searched.
set_target_properties(jddr PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/jddr"
                                      BUILD_WITH_INSTALL_RPATH ON)
target_link_options(jddr PRIVATE LINKER:--disable-new-dtags)
install(RUNTIME_DEPENDENCY_SET jddr_libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|gcc_s|stdc\\+\\+)\\.so"
        LIBRARY DESTINATION lib/jddr COMPONENT bundled EXCLUDE_FROM_ALL)

install(TARGETS jddr_api EXPORT jddr COMPONENT development)
get_property(layers GLOBAL PROPERTY JDDR_LAYERS)
foreach(layer IN LISTS layers)
  install(TARGETS jddr_${layer} EXPORT jddr ARCHIVE COMPONENT development)
  install(DIRECTORY lib/${layer} DESTINATION include/jddr COMPONENT development
          FILES_MATCHING PATTERN *.h PATTERN assets EXCLUDE)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/structures/${layer})
    install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/${layer}/structures DESTINATION include/jddr
            COMPONENT development FILES_MATCHING PATTERN *.h)
  endif()
endforeach()

# The headers of earlier releases. One that only moved needs no file, just a line in moved.txt.
set(compat ${PROJECT_SOURCE_DIR}/include/jddr/compat)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${compat}/moved.txt)
file(STRINGS ${compat}/moved.txt moves REGEX "^[^#]")
foreach(move IN LISTS moves)
  separate_arguments(move)
  list(POP_FRONT move old)
  list(TRANSFORM move REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${move})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/forwarded/${old} CONTENT "${includes}")
endforeach()
install(DIRECTORY ${compat}/ ${PROJECT_BINARY_DIR}/forwarded/ DESTINATION include/jddr
        COMPONENT development FILES_MATCHING PATTERN *.h)

install(FILES include/jddr/jddr.h DESTINATION include/jddr COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jddr)
install(EXPORT jddr NAMESPACE jddr:: FILE jddr-targets.cmake DESTINATION ${package_folder}
        COMPONENT development)
configure_file(cmake/jddr-config.cmake.in jddr-config.cmake @ONLY)
write_basic_package_version_file(jddr-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/jddr-config.cmake
              ${PROJECT_BINARY_DIR}/jddr-config-version.cmake
        DESTINATION ${package_folder} COMPONENT development)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The jddr project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageContents.cmake)
include(CPack)
