# What `cmake --install` puts in place, the Debian package of it, and what `find_package` reads.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tilecheck)
set(installed_components "")

# Each component is exported by itself, so that a user needs only its dependencies.
function(tilecheck_install_component component)
  install(TARGETS ${ARGN} EXPORT tilecheck-${component})
  install(EXPORT tilecheck-${component} NAMESPACE tilecheck:: DESTINATION ${package_folder})
  export(EXPORT tilecheck-${component} NAMESPACE tilecheck:: FILE ${PROJECT_BINARY_DIR}/tilecheck-${component}.cmake)
  set(installed_components ${installed_components} ${component} PARENT_SCOPE)
endfunction()

tilecheck_install_component(engine tilecheck_engine)
install(DIRECTORY engine/include/ TYPE INCLUDE)

if(TILECHECK_SUITE)
  tilecheck_install_component(reference tilecheck_reference)
  install(DIRECTORY reference ${PROJECT_BINARY_DIR}/reference/include/reference
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilecheck
          FILES_MATCHING PATTERN *.h REGEX "/reference/(ops|presets|tests)$" EXCLUDE)

  tilecheck_install_component(backend tilecheck_backend tilecheck_serve)
  install(FILES conformance/c/tilecheck_backend.h conformance/c/tilecheck_serve.h TYPE INCLUDE)

  tilecheck_install_component(gtest tilecheck_gtest tilecheck_conformance tilecheck_properties)
  install(FILES conformance/gtest/conforms.h conformance/gtest/kernel_check.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilecheck/conformance/gtest)
  install(FILES properties/gen.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilecheck/properties)

  # The program looks for the host beside itself, and for its data in ../share/tilecheck.
  tilecheck_install_component(program tilecheck)
  install(TARGETS tilecheck-host)
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH data_folder)
  cmake_path(APPEND data_folder share/tilecheck)
  install(DIRECTORY corpus conformance/python DESTINATION ${data_folder}
          PATTERN __pycache__ EXCLUDE)
  install(FILES conformance/c/tilecheck_serve.c DESTINATION ${data_folder})
endif()

# The build tree is a package too.
function(tilecheck_write_config file in_build_tree)
  configure_package_config_file(cmake/tilecheck-config.cmake.in ${file}
                                INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
endfunction()
tilecheck_write_config(tilecheck-config.cmake TRUE)
tilecheck_write_config(to-install/tilecheck-config.cmake FALSE)
write_basic_package_version_file(tilecheck-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/to-install/tilecheck-config.cmake
              ${PROJECT_BINARY_DIR}/tilecheck-config-version.cmake DESTINATION ${package_folder})

install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
# Code from these is compiled in, and their licences ask that the notice go with it.
foreach(package libcli11-dev libfmt-dev libhwy-dev libkainjow-mustache-dev librapidcheck-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright TYPE DOC RENAME copyright.${package} OPTIONAL)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The tilecheck maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
      "Holds casts, scaled adds and other kernels to an exact reference, and names\nthe cause of what differs.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The program runs without these. Python backends need the first, and the libraries the rest.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "python3-numpy, libfmt-dev, libhwy-dev, libmpfr-dev, librapidcheck-dev, libtbb-dev, nlohmann-json3-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libgtest-dev")
  include(CPack)
endif()

# scripts/test-install builds these in a project of their own. This target is for the linter.
if(TILECHECK_TESTS AND TILECHECK_SUITE)
  file(GLOB sources cmake/tests/consumer/*.cpp)
  add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(consumer_sources PRIVATE tilecheck::engine tilecheck::gtest GTest::gtest)
endif()
