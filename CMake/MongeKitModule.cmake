# The VTK module, its Python package and, for the Plugin layer, the ParaView plugin. The module is
# built apart from the plugin, so that plain VTK programs can use it too.

# Has one of ParaView's libraries bring only the named targets. Else it would ask for the headers of
# all that it uses, such as HDF5, Boost and Protobuf, of which nothing is called here.
function(mongekit_link_only library)
  get_target_property(builds ParaView::${library} IMPORTED_CONFIGURATIONS)
  foreach(build IN LISTS builds)
    set_property(TARGET ParaView::${library} PROPERTY IMPORTED_LINK_DEPENDENT_LIBRARIES_${build})
  endforeach()
  set_property(TARGET ParaView::${library} PROPERTY INTERFACE_LINK_LIBRARIES ${ARGN})
endfunction()

set(BUILD_SHARED_LIBS ON)
# An installed tree can be moved. The plugin and the Python module are two folders below the library.
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../..")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(MONGEKIT_LAYERS STREQUAL "Plugin")
  # Without a component, ParaView asks for all of Qt.
  find_package(ParaView REQUIRED COMPONENTS RemotingCore)
  mongekit_link_only(RemotingServerManager ParaView::RemotingCore)
  # ParaView's GUI classes change with each version.
  set(fits OFF)
  if(PARAVIEW_USE_QT AND ParaView_VERSION VERSION_LESS 5.12)
    set(fits ON)
  endif()
  option(MONGEKIT_GUI "Build the icons and the first look at a result, which need Qt" ${fits})
  if(MONGEKIT_GUI)
    find_package(Qt5 REQUIRED COMPONENTS Widgets)
    mongekit_link_only(RemotingViews ParaView::RemotingServerManager VTK::jsoncpp)
    mongekit_link_only(pqCore ParaView::RemotingServerManager ParaView::qttesting)
    mongekit_link_only(pqComponents ParaView::pqCore)
  endif()
else()
  find_package(VTK 9 REQUIRED)
endif()

vtk_module_scan(
  MODULE_FILES "${PROJECT_SOURCE_DIR}/Filters/VTK/vtk.module"
  REQUEST_MODULES MongeKit::Filters
  PROVIDES_MODULES modules
  HIDE_MODULES_FROM_CACHE ON)
vtk_module_build(
  MODULES ${modules}
  PACKAGE MongeKit
  INSTALL_EXPORT MongeKit
  HEADERS_DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/mongekit"
  CMAKE_DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/MongeKit")

if(TARGET VTK::WrappingPythonCore)
  set(python_folder "${CMAKE_INSTALL_LIBDIR}/python")
  vtk_module_wrap_python(
    MODULES ${modules}
    PYTHON_PACKAGE mongekit
    INSTALL_HEADERS OFF
    BUILD_STATIC OFF
    MODULE_DESTINATION "${python_folder}"
    LIBRARY_DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

if(MONGEKIT_LAYERS STREQUAL "Plugin")
  vtk_module_scan(
    MODULE_FILES "${PROJECT_SOURCE_DIR}/Plugin/Views/vtk.module"
    REQUEST_MODULES MongeKit::Views
    PROVIDES_MODULES views
    HIDE_MODULES_FROM_CACHE ON)
  vtk_module_build(MODULES ${views} PACKAGE MongeKitViews INSTALL_HEADERS OFF)
  paraview_plugin_scan(
    PLUGIN_FILES "${PROJECT_SOURCE_DIR}/Plugin/paraview.plugin"
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON
    HIDE_PLUGINS_FROM_CACHE ON)
  paraview_plugin_build(PLUGINS ${plugins} LIBRARY_SUBDIRECTORY mongekit)
endif()
