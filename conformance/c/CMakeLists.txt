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

# The Python host loads this, so it cannot need a sanitizer's runtime. The program looks for it in
# lib/tilecheck, beside the folder that holds share/tilecheck.
add_library(tilecheck_watch MODULE watch_library.c)
tilecheck_configure(tilecheck_watch)
if(TILECHECK_SANITIZE)
  target_compile_options(tilecheck_watch PRIVATE -fno-sanitize=all)
  target_link_options(tilecheck_watch PRIVATE -fno-sanitize=all)
endif()
set_target_properties(tilecheck_watch PROPERTIES PREFIX "" OUTPUT_NAME watch
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tilecheck)
add_dependencies(tilecheck-host tilecheck_watch)
if(TILECHECK_INSTALL)
  cmake_path(GET CMAKE_INSTALL_BINDIR PARENT_PATH root)
  cmake_path(APPEND root lib/tilecheck OUTPUT_VARIABLE watch_folder)
  cmake_path(APPEND root share/tilecheck OUTPUT_VARIABLE source_folder)
  install(TARGETS tilecheck_watch DESTINATION ${watch_folder})
  install(FILES tilecheck_watch.h TYPE INCLUDE)
  install(FILES watch_library.c DESTINATION ${source_folder})
endif()
