find_program(MONGEKIT_PARAVIEW paraview REQUIRED HINTS "${ParaView_PREFIX_PATH}/bin")

file(GLOB scripts CONFIGURE_DEPENDS "*.xml")
if(NOT MONGEKIT_GUI)
  list(FILTER scripts INCLUDE REGEX "/(Bundle|Flow).xml$")
endif()
list(TRANSFORM plugin_environment APPEND ":${CMAKE_CURRENT_SOURCE_DIR}" REGEX "^PYTHONPATH=")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_test(NAME "GUI.${name}" COMMAND ${with_display}
    "${MONGEKIT_PARAVIEW}" --dr "--test-script=${script}" --exit
    "--test-directory=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  # A failure under a modal dialog hangs.
  set_tests_properties("GUI.${name}" PROPERTIES
    ENVIRONMENT "${plugin_environment}" FAIL_REGULAR_EXPRESSION "ERR\\|" TIMEOUT 180)
endforeach()
