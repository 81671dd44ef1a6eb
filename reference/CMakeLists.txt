find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_library(TILECHECK_MPFR mpfr REQUIRED)

tilecheck_embed(presets.inc presets/exact.json presets/f32-arithmetic.json presets/onnx.json presets/ipu.json)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "/reference/tests/[^/]*$")
file(GLOB op_files CONFIGURE_DEPENDS ops/*.cpp)
tilecheck_collect_ops(every_op.cpp ${op_files})
tilecheck_add_library(reference ${sources} ${CMAKE_CURRENT_BINARY_DIR}/every_op.cpp)
tilecheck_unify(tilecheck_reference)
# On its own, so that a test can link another list of ops in its place.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/every_op.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON UNITY_GROUP "")

# Users include each header by its name alone, as <reference/NAME.h>, whichever folder holds it.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.h)
list(FILTER headers EXCLUDE REGEX "^(ops|tests)/")
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  file(CONFIGURE OUTPUT include/reference/${name} CONTENT "#include \"reference/${header}\"\n")
endforeach()

target_include_directories(tilecheck_reference
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilecheck>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tilecheck_reference
  PUBLIC nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE $<BUILD_INTERFACE:Boost::headers> ${TILECHECK_MPFR})

if(TILECHECK_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  tilecheck_add_test(reference SOURCES ${tests} LIBRARIES tilecheck::reference Boost::headers ${TILECHECK_MPFR})
  tilecheck_unify(reference_test)
endif()
