cmake_minimum_required(VERSION 3.25)
project(lockstep VERSION 0.1.0 LANGUAGES C CXX)

option(LOCKSTEP_BUILD_TESTS "Build the tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

set(components support target ir engine ptx rdna3 interpreter jit check profile inspect report
               device driver runtime compiler api cli nvcc)
foreach(component IN LISTS components)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${component}/CMakeLists.txt)
    add_subdirectory(src/${component})
  endif()
endforeach()
if(EXISTS ${PROJECT_SOURCE_DIR}/sdk/CMakeLists.txt)
  add_subdirectory(sdk)
endif()

if(LOCKSTEP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
