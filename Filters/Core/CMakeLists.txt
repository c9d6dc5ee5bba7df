# One message names all that is missing.
set(libraries Eigen3 hwy meshoptimizer nanoflann)
set(debian_names libeigen3-dev libhwy-dev libmeshoptimizer-dev libnanoflann-dev)
foreach(library debian_name IN ZIP_LISTS libraries debian_names)
  find_package(${library} QUIET NO_MODULE)
  if(NOT ${library}_FOUND)
    string(APPEND missing " ${library}")
    string(APPEND packages " ${debian_name}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "MongeKit needs these libraries, and cannot find them:${missing}. "
    "If they are installed, add their prefix to CMAKE_PREFIX_PATH. On Debian or Ubuntu, run\n"
    "  sudo apt install${packages}")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cxx")
if(MONGEKIT_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "NoCuda")
  list(APPEND sources Compute/Cuda/CudaRuntime.cu)
endif()

add_library(MongeCore STATIC ${sources})
target_include_directories(MongeCore PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(MongeCore PRIVATE
  Eigen3::Eigen hwy::hwy meshoptimizer::meshoptimizer nanoflann::nanoflann OpenMP::OpenMP_CXX)
target_compile_definitions(MongeCore PRIVATE
  EIGEN_DONT_PARALLELIZE # Its threads would make results depend on their number.
  PUBLIC
  # Processors too old for SSE4 take the scalar code. Vectors of unknown size cannot be members.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_compile_options(MongeCore PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-math-errno>)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  # Checking the scope of each temporary vector keeps it out of the registers, which makes the SIMD
  # loops several times slower. Their bounds, and all else, are still checked.
  file(GLOB loops CONFIGURE_DEPENDS Compute/Cpu/*.cxx)
  list(FILTER loops EXCLUDE REGEX "CpuBackend")
  set_source_files_properties(${loops}
    PROPERTIES COMPILE_OPTIONS -fno-sanitize-address-use-after-scope)
endif()
set_target_properties(MongeCore PROPERTIES
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
mongekit_warn(MongeCore)
