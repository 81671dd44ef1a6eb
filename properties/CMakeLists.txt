find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp generators/ops/*.cpp)
list(FILTER sources EXCLUDE REGEX "/properties/tests/[^/]*$")
file(GLOB op_files CONFIGURE_DEPENDS generators/ops/*.cpp)
tilecheck_collect(every_generator.cpp properties/generators/op_generator.h tilecheck::properties::steps
                  Generators generate ${op_files})
tilecheck_add_library(properties ${sources} ${CMAKE_CURRENT_BINARY_DIR}/every_generator.cpp)
tilecheck_unify(tilecheck_properties)
target_link_libraries(tilecheck_properties PUBLIC tilecheck::reference Threads::Threads PRIVATE rapidcheck)

if(TILECHECK_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  tilecheck_add_test(properties SOURCES ${tests} LIBRARIES tilecheck::properties rapidcheck)
  tilecheck_unify(properties_test)
endif()
