# A pvpython for each file. An error in a filter leaves the exit code at 0, so its log line must fail
# the test.
file(GLOB files CONFIGURE_DEPENDS "test_*.py")
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  string(REPLACE "test_" "Python." name "${name}")
  add_test(NAME "${name}" COMMAND ${with_display}
    "$<TARGET_FILE:ParaView::pvpython>" --dr "${CMAKE_CURRENT_SOURCE_DIR}/run.py" "${file}")
  set_tests_properties("${name}" PROPERTIES
    ENVIRONMENT "${plugin_environment}"
    FAIL_REGULAR_EXPRESSION "ERR\\|"
    SKIP_RETURN_CODE 77
    TIMEOUT 900)
endforeach()
