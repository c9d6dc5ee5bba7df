find_package(GTest REQUIRED)
find_package(hwy REQUIRED)

add_subdirectory(Core)
add_subdirectory(Benchmarks)
if(TARGET MongeKit::Filters)
  add_subdirectory(VTK)
  add_subdirectory(Fuzz)
  add_subdirectory(Install)
endif()
if(MONGEKIT_LAYERS STREQUAL "Plugin")
  # CTest finds xvfb-run when a test runs, so a build needs no virtual display.
  # Without -noreset, the server restarts when ParaView's probe of it closes, and can miss the next.
  set(with_display xvfb-run -a -s "-noreset -screen 0 1280x1024x24")
  set(plugin_environment
    "PV_PLUGIN_PATH=${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/mongekit"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/python"
    "PYTHONDONTWRITEBYTECODE=1"
    "MONGEKIT_EXTERNAL_DATA=${MONGEKIT_EXTERNAL_DATA}")
  add_subdirectory(Python)
  add_subdirectory(GUI)
  add_subdirectory(Package)
endif()
