# Writes the proxies' XML into a folder, and lists the files in `result`.
#
# The proxies share properties through fragments: @Name@ in a proxy stands for Shared/Name.xml. That
# keeps them on the help pages, which do not follow a proxy's base.
function(mongekit_expand_proxies folder with_icons result)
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
    string(REPLACE " " ";" gives "${CMAKE_MATCH_2}")
    foreach(gift IN LISTS gives)
      string(APPEND LossesWith${gift} "<Proxy group=\"monge_losses\" name=\"${name}\"/>\n")
    endforeach()
  endforeach()

  file(GLOB templates CONFIGURE_DEPENDS RELATIVE "${xml}" "${xml}/*.xml" "${xml}/Writers/*.xml")
  foreach(template IN LISTS templates)
    file(READ "${xml}/${template}" text)
    if(NOT with_icons)
      string(REGEX REPLACE " icon=\"[^\"]*\"" "" text "${text}") # They are Qt's resources.
    endif()
    file(CONFIGURE OUTPUT "${folder}/${template}" CONTENT "${text}" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${xml}/${template}")
  endforeach()
  list(TRANSFORM templates PREPEND "${folder}/")
  set(${result} ${templates} PARENT_SCOPE)
endfunction()
