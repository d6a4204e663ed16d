cmake_minimum_required(VERSION 3.25)
project(lockstep VERSION 0.1.0 LANGUAGES C CXX)
# Before 1.0, each minor release may change the layout of the public structures.
set(LOCKSTEP_ABI_VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

option(LOCKSTEP_BUILD_TESTS "Build the tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Host.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

set(components support target ir compiler
               isa/common isa/ptx isa/amdgpu isa/images
               virtual_gpu/host virtual_gpu/engine virtual_gpu/interpreter virtual_gpu/jit
               virtual_gpu/settings virtual_gpu/device
               tools/check tools/profile tools/debug tools/inspect tools/report tools/factory
               interfaces/driver interfaces/runtime interfaces/api interfaces/cli interfaces/nvcc
               interfaces/hipcc interfaces/rustc interfaces/libraries interfaces/vulkan
               interfaces/rocm interfaces/forwarder interfaces/python)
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
