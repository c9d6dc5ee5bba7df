# The package of the build tree, in the Python of ParaView. PyVista's tests are left to the script
# wheel, since its VTK cannot share a Python with ParaView's.
file(GLOB files CONFIGURE_DEPENDS "test_*.py")
list(FILTER files EXCLUDE REGEX "pyvista.py$")
find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  string(REPLACE "test_" "Package." name "${name}")
  add_test(NAME "${name}"
    COMMAND Python3::Interpreter -m pytest -q -rs --tb=short -p no:cacheprovider "${file}")
  set_tests_properties("${name}" PROPERTIES
    ENVIRONMENT "${plugin_environment};MONGEKIT_BUILD=${PROJECT_BINARY_DIR}"
    SKIP_RETURN_CODE 5 # Of pytest, if there is no PyTorch.
    TIMEOUT 600)
endforeach()
