# The package mongekit: alone in a wheel, or beside the VTK classes that are wrapped into it.
set(folder "${CMAKE_INSTALL_LIBDIR}/python/mongekit")
set(package "${PROJECT_BINARY_DIR}/${folder}")
if(SKBUILD)
  set(folder mongekit)
endif()

file(GLOB sources CONFIGURE_DEPENDS Bridge/*.cxx)
add_library(MongeBridge MODULE ${sources})
target_link_libraries(MongeBridge PRIVATE MongeCore)
# The native plugin may be in the same process, with another Core and another CUDA runtime.
target_link_options(MongeBridge PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(MongeBridge PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${package}"
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
mongekit_warn(MongeBridge)
install(TARGETS MongeBridge LIBRARY DESTINATION "${folder}")

include(MongeKitProxies)
mongekit_expand_proxies("${package}/paraview/xml" OFF proxies)
install(FILES ${proxies} DESTINATION "${folder}/paraview/xml")

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/mongekit"
  mongekit/*.py mongekit/py.typed)
foreach(module IN LISTS modules)
  configure_file("mongekit/${module}" "${package}/${module}" COPYONLY)
  cmake_path(GET module PARENT_PATH subfolder)
  install(FILES "mongekit/${module}" DESTINATION "${folder}/${subfolder}")
endforeach()
file(CONFIGURE OUTPUT "${package}/_version.py" CONTENT "__version__ = \"${PROJECT_VERSION}\"\n")
install(FILES "${package}/_version.py" DESTINATION "${folder}")
