cmake_minimum_required(VERSION 3.25)
project(lockstep VERSION 0.1.0 LANGUAGES C CXX)
# Before 1.0, each minor release may change the layout of the public structures.
set(LOCKSTEP_ABI_VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

option(LOCKSTEP_BUILD_TESTS "Build the tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

set(components support target ir engine ptx rdna3 interpreter jit check profile inspect report
               device driver runtime compiler api cli nvcc python)
foreach(component IN LISTS components)
  add_subdirectory(src/${component})
endforeach()
add_subdirectory(sdk)
if(SKBUILD)
  include(cmake/Wheel.cmake)
else()
  include(cmake/Install.cmake)
endif()

if(LOCKSTEP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
