add_executable(MongeFilterTests PipelineTest.cxx)
target_link_libraries(MongeFilterTests PRIVATE
  MongeKit::Filters VTK::CommonDataModel VTK::FiltersSources GTest::gtest_main)
mongekit_warn(MongeFilterTests)

include(GoogleTest)
gtest_discover_tests(MongeFilterTests TEST_PREFIX "VTK." DISCOVERY_MODE PRE_TEST
  PROPERTIES FAIL_REGULAR_EXPRESSION "ERR\\|")
