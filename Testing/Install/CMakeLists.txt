if(TARGET ParaView::pvpython)
  set(pvpython "$<TARGET_FILE:ParaView::pvpython>")
endif()
add_test(NAME Install.MovedTree COMMAND "${CMAKE_COMMAND}"
  "-DBUILD=${PROJECT_BINARY_DIR}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DLIBDIR=${CMAKE_INSTALL_LIBDIR}"
  "-DPREFIXES=${CMAKE_PREFIX_PATH}" "-DGENERATOR=${CMAKE_GENERATOR}"
  "-DPVPYTHON=${pvpython}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/MovedTree.cmake")
set_tests_properties(Install.MovedTree PROPERTIES FAIL_REGULAR_EXPRESSION "ERR\\|")

# The example is built here too, so that the compiler's warnings and the linters see it.
add_executable(SphereFlow "${PROJECT_SOURCE_DIR}/Examples/Program/SphereFlow.cxx")
target_link_libraries(SphereFlow PRIVATE MongeKit::Filters VTK::CommonDataModel VTK::FiltersSources)
mongekit_warn(SphereFlow)
