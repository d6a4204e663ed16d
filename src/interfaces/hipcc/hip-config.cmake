# For find_package(hip), hiprtc, hipblas and hiprand, and the package that CMake's HIP language loads.
get_filename_component(HIP_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_HIPCC_EXECUTABLE ${HIP_PATH}/bin/hipcc)
set(hip_INCLUDE_DIRS ${HIP_PATH}/include)
set(hip_LIBRARIES hip::host hip::device)
set(HIP_INCLUDE_DIRS ${hip_INCLUDE_DIRS})
set(HIP_LIBRARIES ${hip_LIBRARIES})
if(TARGET hip::host)
  return()
endif()

get_filename_component(lockstep_runtime "${HIP_PATH}/../lockstep/runtime/libcudart.so.13" ABSOLUTE)
add_library(hip::amdhip64 SHARED IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  IMPORTED_LOCATION ${lockstep_runtime}
  INTERFACE_INCLUDE_DIRECTORIES ${hip_INCLUDE_DIRS})
unset(lockstep_runtime)
add_library(hip::host INTERFACE IMPORTED)
set_target_properties(hip::host PROPERTIES
  INTERFACE_LINK_LIBRARIES hip::amdhip64
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)

# Projects that call only hipBLAS link rocBLAS too, since ROCm's hipBLAS needs it.
foreach(lockstep_library hiprtc::hiprtc roc::hipblas roc::rocblas hip::hiprand)
  add_library(${lockstep_library} INTERFACE IMPORTED)
  set_target_properties(${lockstep_library} PROPERTIES
    INTERFACE_LINK_LIBRARIES "hip::host;${HIP_PATH}/../lockstep/liblockstep-cuda.so")
endforeach()

# For projects whose C++ compiler is hipcc.
add_library(hip::device INTERFACE IMPORTED)
set_target_properties(hip::device PROPERTIES
  INTERFACE_LINK_LIBRARIES hip::host
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")
foreach(lockstep_target IN LISTS GPU_TARGETS AMDGPU_TARGETS)
  set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
               "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${lockstep_target}>")
  set_property(TARGET hip::device APPEND PROPERTY INTERFACE_LINK_OPTIONS
               "$<$<LINK_LANGUAGE:CXX>:--offload-arch=${lockstep_target}>")
endforeach()
