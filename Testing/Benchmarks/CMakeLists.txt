find_package(Eigen3 REQUIRED NO_MODULE)

# The benchmarks call Core through this library, in the process that also runs the peers.
add_library(MongeBench MODULE Bridge.cxx BareLoop.cxx ../Core/CountingBackend.cxx)
target_include_directories(MongeBench PRIVATE . ../Core)
target_link_libraries(MongeBench PRIVATE MongeCore Eigen3::Eigen hwy::hwy)
mongekit_warn(MongeBench)

add_executable(MongeDeviceBench Devices.cxx)
target_include_directories(MongeDeviceBench PRIVATE ../Core)
target_link_libraries(MongeDeviceBench PRIVATE MongeCore GTest::gmock)
mongekit_warn(MongeDeviceBench)
