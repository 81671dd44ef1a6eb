# tilecheck::backend is the C header alone; tilecheck::serve adds the protocol's server.
add_library(tilecheck_backend INTERFACE)
add_library(tilecheck::backend ALIAS tilecheck_backend)
set_target_properties(tilecheck_backend PROPERTIES EXPORT_NAME backend)
target_include_directories(tilecheck_backend INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

tilecheck_add_library(serve tilecheck_serve.c)
target_link_libraries(tilecheck_serve PUBLIC tilecheck::backend)

# The program looks for the host beside itself.
add_executable(tilecheck-host host.c)
tilecheck_configure(tilecheck-host)
target_link_libraries(tilecheck-host PRIVATE tilecheck::serve ${CMAKE_DL_LIBS})
set_target_properties(tilecheck-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
