find_program(MONGEKIT_PARAVIEW paraview REQUIRED HINTS "${ParaView_PREFIX_PATH}/bin")

file(GLOB scripts CONFIGURE_DEPENDS "*.xml")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME "GUI.${name}" COMMAND ${with_display}
    "${MONGEKIT_PARAVIEW}" --dr "--test-script=${script}" --exit)
  # A failure under a modal dialog hangs.
  set_tests_properties("GUI.${name}" PROPERTIES
    ENVIRONMENT "${plugin_environment}" FAIL_REGULAR_EXPRESSION "ERR\\|" TIMEOUT 180)
endforeach()
