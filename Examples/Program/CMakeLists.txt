cmake_minimum_required(VERSION 3.21)
project(SphereFlow LANGUAGES C CXX)

find_package(MongeKit REQUIRED)
find_package(VTK REQUIRED COMPONENTS CommonDataModel FiltersSources)

add_executable(SphereFlow SphereFlow.cxx)
target_link_libraries(SphereFlow PRIVATE MongeKit::Filters VTK::CommonDataModel VTK::FiltersSources)
