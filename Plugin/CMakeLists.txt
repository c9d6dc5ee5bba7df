include(MongeKitProxies)
mongekit_expand_proxies("${CMAKE_CURRENT_BINARY_DIR}" ${MONGEKIT_GUI} proxies)

set(gui)
if(MONGEKIT_GUI)
  file(GLOB icons CONFIGURE_DEPENDS "Gui/Icons/*.svg")
  set(files)
  foreach(icon IN LISTS icons)
    cmake_path(GET icon FILENAME name)
    string(APPEND files "<file alias=\"${name}\">${icon}</file>\n")
  endforeach()
  file(CONFIGURE OUTPUT Icons.qrc CONTENT
    "<RCC><qresource prefix=\"/MongeKit\">\n${files}</qresource></RCC>\n")
  paraview_plugin_add_auto_start(CLASS_NAME MongeKitGui STARTUP Start SHUTDOWN Stop
    INTERFACES interfaces SOURCES sources)
  set(gui UI_INTERFACES ${interfaces} SOURCES ${sources}
    UI_RESOURCES "${CMAKE_CURRENT_BINARY_DIR}/Icons.qrc")
endif()

option(MONGEKIT_HELP_PAGES "Build the GUI's help pages, which needs Qt's tools" ON)
paraview_add_plugin(MongeKit
  VERSION "${PROJECT_VERSION}"
  REQUIRED_ON_SERVER
  REQUIRED_ON_CLIENT
  MODULES MongeKit::Filters MongeKit::Views
  SERVER_MANAGER_XML ${proxies}
  XML_DOCUMENTATION ${MONGEKIT_HELP_PAGES}
  ${gui})

if(MONGEKIT_GUI)
  file(GLOB sources CONFIGURE_DEPENDS "Gui/*.cxx")
  add_library(MongeGui STATIC ${sources})
  target_include_directories(MongeGui PUBLIC Gui)
  target_link_libraries(MongeGui PRIVATE MongeKit::Views ParaView::RemotingViews ParaView::pqComponents)
  set_target_properties(MongeGui PROPERTIES CXX_VISIBILITY_PRESET hidden)
  mongekit_warn(MongeGui)
  target_link_libraries(MongeKit PRIVATE MongeGui)
endif()
