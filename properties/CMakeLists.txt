find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp generators/ops/*.cpp)
list(FILTER sources EXCLUDE REGEX "/properties/tests/[^/]*$")
tilecheck_add_library(properties ${sources})
tilecheck_unify(tilecheck_properties)
target_link_libraries(tilecheck_properties PUBLIC tilecheck::reference Threads::Threads PRIVATE rapidcheck)

if(TILECHECK_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  tilecheck_add_test(properties SOURCES ${tests} LIBRARIES tilecheck::properties rapidcheck)
  tilecheck_unify(properties_test)
endif()
