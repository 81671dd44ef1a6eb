add_executable(weight_update weight_update.cpp)
tilecheck_configure(weight_update)
target_link_libraries(weight_update PRIVATE tilecheck::engine)
add_test(NAME examples.weight_update COMMAND weight_update)

if(TILECHECK_SUITE)
  add_subdirectory(backends)

  add_executable(kernel_test kernel_test.cpp)
  tilecheck_configure(kernel_test)
  target_link_libraries(kernel_test PRIVATE tilecheck::gtest GTest::gtest_main)
  gtest_discover_tests(kernel_test DISCOVERY_MODE PRE_TEST)

  add_executable(property_test property_test.cpp)
  tilecheck_configure(property_test)
  target_link_libraries(property_test PRIVATE tilecheck::gtest GTest::gtest_main)
  gtest_discover_tests(property_test DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT ${TILECHECK_FIXED_SEED})
endif()
