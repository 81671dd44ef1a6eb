find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp)
tilecheck_add_library(engine ${sources})
tilecheck_unify(tilecheck_engine)
target_include_directories(tilecheck_engine
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
    PRIVATE src)
target_link_libraries(tilecheck_engine
    PRIVATE fmt::fmt hwy::hwy TBB::tbb $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# Kernels round upward in places.
set(kernel_options -frounding-math)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Otherwise GCC builds integer constants afresh inside loops, in place of loading them.
  list(APPEND kernel_options -mtune-ctrl=^inter_unit_moves_to_vec)
  # Interleaves a granule's four vectors; one after another, they overfill the CPU's scheduler.
  # Moves between blocks would bring rare paths' work into the loop.
  list(APPEND kernel_options -fschedule-insns -fsched-pressure -fno-sched-interblock)
endif()
# A kernel file includes itself once for each Highway target; those left out would repeat a
# neighbour's code.
set_source_files_properties(${kernel_sources} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "${kernel_options}"
    COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# ThreadSanitizer cannot see how a prebuilt oneTBB synchronises.
if(TILECHECK_SANITIZE MATCHES thread)
  target_compile_definitions(tilecheck_engine PRIVATE TILECHECK_PLAIN_THREADS)
endif()

if(TILECHECK_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(TILECHECK_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  tilecheck_add_test(engine SOURCES ${tests} LIBRARIES tilecheck::engine)
  tilecheck_unify(engine_test)
endif()
