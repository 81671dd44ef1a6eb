find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(OpenBLAS REQUIRED CONFIG)

set(TILECHECK_PEER_ARCH native CACHE STRING "Value of -march= for the benchmark's peers")

add_executable(engine_bench instance.cpp limits.cpp main.cpp peers.cpp workloads.cpp)
tilecheck_configure(engine_bench)
target_include_directories(engine_bench PRIVATE ../tests)
target_include_directories(engine_bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(engine_bench PRIVATE tilecheck::engine benchmark::benchmark Eigen3::Eigen
                      fmt::fmt hwy::hwy TBB::tbb ${OpenBLAS_LIBRARIES})
set_source_files_properties(limits.cpp peers.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=${TILECHECK_PEER_ARCH};-ffp-contract=fast"
    COMPILE_DEFINITIONS HWY_DISABLE_PCLMUL_AES)
