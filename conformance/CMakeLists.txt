find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(rapidcheck REQUIRED)
find_path(TILECHECK_MUSTACHE mustache.hpp PATH_SUFFIXES kainjow REQUIRED)

add_subdirectory(c)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/conformance/(tests|fuzzers|benchmarks)/[^/]*$|/commands/cli.cpp$")
tilecheck_add_library(conformance ${sources})
tilecheck_unify(tilecheck_conformance)
target_link_libraries(tilecheck_conformance PUBLIC tilecheck::properties tilecheck::serve
                      PRIVATE tilecheck::engine $<BUILD_INTERFACE:Boost::headers>)

file(GLOB templates CONFIGURE_DEPENDS report/templates/*)
tilecheck_embed(templates.inc ${templates})
target_include_directories(tilecheck_conformance SYSTEM PRIVATE ${TILECHECK_MUSTACHE})
target_include_directories(tilecheck_conformance PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The helper is a header, so it uses the GoogleTest that its consumer links.
add_library(tilecheck_gtest INTERFACE)
add_library(tilecheck::gtest ALIAS tilecheck_gtest)
set_target_properties(tilecheck_gtest PROPERTIES EXPORT_NAME gtest)
target_link_libraries(tilecheck_gtest INTERFACE tilecheck::conformance rapidcheck)

add_library(tilecheck_main OBJECT commands/cli.cpp)
tilecheck_configure(tilecheck_main)
# Only flags are parsed here, and CLI11 takes three times as long to compile with optimisation.
target_compile_options(tilecheck_main PRIVATE -O0)
target_link_libraries(tilecheck_main PUBLIC tilecheck::conformance CLI11::CLI11)

add_executable(tilecheck)
add_executable(tilecheck::tilecheck ALIAS tilecheck)
tilecheck_configure(tilecheck)
add_dependencies(tilecheck tilecheck-host)
target_link_libraries(tilecheck PRIVATE tilecheck_main)
set_target_properties(tilecheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(tilecheck_conformance PUBLIC TILECHECK_VERSION="${PROJECT_VERSION}")

# The program in a build tree finds its data as an installed one does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tilecheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/share/tilecheck/corpus SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/tilecheck/python SYMBOLIC)

if(TILECHECK_BENCHMARKS)
  add_executable(mpfr_loop benchmarks/mpfr_loop.cpp)
  tilecheck_configure(mpfr_loop)
  target_link_libraries(mpfr_loop PRIVATE ${TILECHECK_MPFR})
endif()

if(TILECHECK_FUZZERS)
  add_executable(parser_fuzzer fuzzers/entry.cpp fuzzers/parsers.cpp)
  tilecheck_configure(parser_fuzzer)
  target_link_libraries(parser_fuzzer PRIVATE tilecheck::conformance -fsanitize=fuzzer)
endif()

if(TILECHECK_TESTS)
  add_subdirectory(tests/program)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  tilecheck_add_test(conformance SOURCES ${tests} fuzzers/parsers.cpp LIBRARIES tilecheck::gtest tilecheck::engine)
  tilecheck_unify(conformance_test)
  target_compile_definitions(conformance_test PRIVATE TILECHECK_PROGRAM="$<TARGET_FILE:tilecheck>")
  add_dependencies(conformance_test tilecheck)
endif()
