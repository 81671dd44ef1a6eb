cmake_minimum_required(VERSION 3.25)
project(tilecheck VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Conformance suite for low-precision kernels")

option(TILECHECK_SUITE "Build the reference and the program as well as the engine" ON)
option(TILECHECK_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(TILECHECK_BENCHMARKS "Build the benchmarks" OFF)
option(TILECHECK_UNITY "Compile each folder as one unit" ON)
option(TILECHECK_WERROR "Treat warnings as errors" OFF)
set(TILECHECK_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(engine)
if(TILECHECK_SUITE)
  add_subdirectory(reference)
  add_subdirectory(properties)
  add_subdirectory(conformance)
endif()
if(TILECHECK_TESTS)
  add_subdirectory(examples)
endif()
