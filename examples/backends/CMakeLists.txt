# Each example becomes build/examples/NAME.so.
function(tilecheck_add_example_backend name source)
  add_library(example_${name} MODULE ${source})
  target_link_libraries(example_${name} PRIVATE tilecheck::backend ${ARGN})
  set_target_properties(example_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  tilecheck_configure(example_${name})
endfunction()

tilecheck_add_example_backend(minimal minimal.c)
tilecheck_add_example_backend(exact exact.c m)

find_package(Eigen3 3.4 CONFIG QUIET)
find_package(OpenBLAS CONFIG QUIET)
if(Eigen3_FOUND AND OpenBLAS_FOUND)
  tilecheck_add_example_backend(eigen_blas eigen_blas.cpp Eigen3::Eigen ${OpenBLAS_LIBRARIES})
  target_include_directories(example_eigen_blas SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
else()
  message(STATUS "Not building examples/eigen_blas.so: it needs Eigen 3.4 and OpenBLAS")
endif()

# One call of nvcc, since enabling CUDA as a language would slow every configure by seconds.
find_program(TILECHECK_NVCC nvcc PATHS /usr/local/cuda/bin)
if(TILECHECK_NVCC)
  set(library ${PROJECT_BINARY_DIR}/examples/cuda_intrinsics.so)
  set(header_folder ${PROJECT_SOURCE_DIR}/conformance/c)
  # Each of these gained conversion instructions: 80 for bf16, 89 for the 8-bit floats, and 90 for
  # more pairs of types. Code for an older one emulates them, even on a GPU that has them. Later
  # GPUs compile the last one's PTX, which is left uncompressed for a test to read.
  set(architectures 75 80 89 90)
  list(TRANSFORM architectures REPLACE ".+" "-gencode=arch=compute_\\0,code=[sm_\\0,compute_\\0]")
  add_custom_command(OUTPUT ${library}
    COMMAND ${TILECHECK_NVCC} -std=c++17 -O2 -shared -Xcompiler=-fPIC -I${header_folder} ${architectures}
            --no-compress
            -o ${library} ${CMAKE_CURRENT_SOURCE_DIR}/cuda_intrinsics.cu
    DEPENDS cuda_intrinsics.cu ${header_folder}/tilecheck_backend.h VERBATIM)
  add_custom_target(example_cuda_intrinsics ALL DEPENDS ${library})
else()
  message(STATUS "Not building examples/cuda_intrinsics.so: it needs nvcc")
endif()
