# A user's project. scripts/test-install builds it against each way of getting tilecheck.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)
enable_testing()

set(GIT_URL "" CACHE STRING "Where to fetch tilecheck from; if empty, an installed one is found")
option(ENGINE_ONLY "Use nothing but the engine" OFF)

if(GIT_URL)
  if(ENGINE_ONLY)
    set(TILECHECK_SUITE OFF)
  endif()
  include(FetchContent)
  # The folders are laid out as in a checkout, so that ccache can reuse a checkout's objects.
  FetchContent_Declare(tilecheck GIT_REPOSITORY ${GIT_URL} GIT_TAG main
                       SOURCE_DIR ${FETCH_INTO} BINARY_DIR ${FETCH_INTO}/build PATCH_COMMAND mkdir -p build)
  FetchContent_MakeAvailable(tilecheck)
elseif(ENGINE_ONLY)
  find_package(tilecheck 0.1 REQUIRED COMPONENTS engine)
else()
  find_package(tilecheck 0.1 REQUIRED)
endif()

add_executable(uses_engine uses_engine.cpp)
target_link_libraries(uses_engine PRIVATE tilecheck::engine)
add_test(NAME engine COMMAND uses_engine)

# The same code in a shared library, as in a Python extension. The program is that library's main.
add_library(holds_engine SHARED uses_engine.cpp)
target_link_libraries(holds_engine PRIVATE tilecheck::engine)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(loads_engine ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(loads_engine PRIVATE holds_engine)
add_test(NAME shared_engine COMMAND loads_engine)
if(ENGINE_ONLY)
  return()
endif()

add_executable(uses_reference uses_reference.cpp)
target_link_libraries(uses_reference PRIVATE tilecheck::reference)
add_test(NAME reference COMMAND uses_reference)

find_package(GTest REQUIRED)
add_executable(uses_gtest uses_gtest.cpp)
target_link_libraries(uses_gtest PRIVATE tilecheck::gtest GTest::gtest_main)
add_test(NAME gtest COMMAND uses_gtest)

add_executable(uses_generators uses_generators.cpp)
target_link_libraries(uses_generators PRIVATE tilecheck::gtest GTest::gtest_main)
add_test(NAME generators COMMAND uses_generators)

add_library(kernel MODULE kernel.c)
target_link_libraries(kernel PRIVATE tilecheck::backend)
add_test(NAME kernel COMMAND tilecheck::tilecheck fuzz --backend $<TARGET_FILE:kernel> --cases 200)

add_test(NAME report COMMAND tilecheck::tilecheck report --cases 500 --out report)
