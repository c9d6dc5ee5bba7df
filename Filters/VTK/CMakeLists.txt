file(GLOB headers CONFIGURE_DEPENDS "*.h" "Losses/*.h")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cxx")

vtk_module_add_module(MongeKit::Filters HEADERS ${headers} SOURCES ${sources})
vtk_module_include(MongeKit::Filters PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/Losses>")
vtk_module_link(MongeKit::Filters PRIVATE "$<BUILD_INTERFACE:MongeCore>")
get_property(target TARGET MongeKit::Filters PROPERTY ALIASED_TARGET)
mongekit_warn(${target})
