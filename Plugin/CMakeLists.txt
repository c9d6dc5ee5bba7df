# The proxies share properties through fragments: @Name@ in a proxy stands for Shared/Name.xml. That
# keeps them on the help pages, which do not follow a proxy's base.
set(xml "${PROJECT_SOURCE_DIR}/ServerManagerXML")
file(GLOB fragments CONFIGURE_DEPENDS "${xml}/Shared/*.xml")
foreach(fragment IN LISTS fragments)
  cmake_path(GET fragment STEM name)
  file(READ "${fragment}" ${name})
  string(CONFIGURE "${${name}}" ${name} @ONLY) # It may name one that sorts before it.
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fragments})

# @LossesWithVelocity@ lists the losses that give a velocity, and so on.
file(STRINGS "${xml}/Losses.xml" losses REGEX "<Proxy name=")
foreach(loss IN LISTS losses)
  string(REGEX MATCH "name=\"([^\"]+)\" gives=\"([^\"]+)\"" _ "${loss}")
  set(name "${CMAKE_MATCH_1}")
  string(REPLACE " " ";" results "${CMAKE_MATCH_2}")
  foreach(result IN LISTS results)
    string(APPEND LossesWith${result} "<Proxy group=\"monge_losses\" name=\"${name}\"/>\n")
  endforeach()
endforeach()

file(GLOB templates CONFIGURE_DEPENDS RELATIVE "${xml}" "${xml}/*.xml" "${xml}/Writers/*.xml")
set(proxies)
foreach(template IN LISTS templates)
  file(READ "${xml}/${template}" text)
  if(NOT MONGEKIT_GUI)
    string(REGEX REPLACE " icon=\"[^\"]*\"" "" text "${text}") # They are Qt's resources.
  endif()
  file(CONFIGURE OUTPUT "${template}" CONTENT "${text}" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${xml}/${template}")
  list(APPEND proxies "${CMAKE_CURRENT_BINARY_DIR}/${template}")
endforeach()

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
