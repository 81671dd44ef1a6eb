# These drive the program as its users do, and are in Python, which the backends need anyway.
add_library(faulty_backend MODULE faulty.c)
target_link_libraries(faulty_backend PRIVATE tilecheck::backend m)
set_target_properties(faulty_backend PROPERTIES PREFIX "" OUTPUT_NAME faulty)
tilecheck_configure(faulty_backend)

# The server as a board without POSIX has it, which speaks the protocol with none of its options.
add_executable(plain_backend plain.c faulty.c ../../c/tilecheck_serve.c)
target_link_libraries(plain_backend PRIVATE tilecheck::backend m)
target_compile_options(plain_backend PRIVATE -U__unix__ -Wpedantic)
set_target_properties(plain_backend PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
tilecheck_configure(plain_backend)

add_library(no_links MODULE no_links.c)
set_target_properties(no_links PROPERTIES PREFIX "")
target_compile_options(no_links PRIVATE -fno-sanitize=all)

add_executable(echo_backend echo.c)
target_link_libraries(echo_backend PRIVATE tilecheck::serve)
tilecheck_configure(echo_backend)

add_library(named_backend MODULE named.c)
target_link_libraries(named_backend PRIVATE tilecheck::backend)
set_target_properties(named_backend PROPERTIES PREFIX "" OUTPUT_NAME named)
tilecheck_configure(named_backend)

# An example from release 0.1.0, built against that release's header and not today's.
add_library(released_backend MODULE ../data/release-0.1.0/backends/exact.c)
target_include_directories(released_backend PRIVATE ../data/release-0.1.0/backends)
target_link_libraries(released_backend PRIVATE m)
set_target_properties(released_backend PROPERTIES PREFIX "" OUTPUT_NAME released)
tilecheck_configure(released_backend)

# The program as it is once the manual's example has been put in reference/ops/.
set(manual ${PROJECT_SOURCE_DIR}/docs/extending.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```cpp reference/ops/center.cpp\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT center.cpp CONTENT "@CMAKE_MATCH_1@" @ONLY)
file(GLOB op_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/reference/ops/*.cpp)
tilecheck_collect_ops(every_op.cpp ${op_files} center.cpp)
add_executable(tilecheck-extended ${CMAKE_CURRENT_BINARY_DIR}/center.cpp ${CMAKE_CURRENT_BINARY_DIR}/every_op.cpp)
target_link_libraries(tilecheck-extended PRIVATE tilecheck_main)
set_target_properties(tilecheck-extended PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
tilecheck_configure(tilecheck-extended)

add_library(center_backend MODULE center.c)
target_link_libraries(center_backend PRIVATE tilecheck::backend)
set_target_properties(center_backend PROPERTIES PREFIX "" OUTPUT_NAME center)
tilecheck_configure(center_backend)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME program.${name}
           COMMAND sh -c [[exec "${TILECHECK_PYTHON:-python3}" -B "$0" -v]] ${script})
  set_tests_properties(program.${name} PROPERTIES LABELS conformance
                       ENVIRONMENT "TILECHECK_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# These need what a plain test run may lack, and are then skipped as a whole.
set_tests_properties(program.testfloat_test program.outside_casts_test PROPERTIES
                     SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
