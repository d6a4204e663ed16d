# What HIP shares with CUDA is declared once, in CUDA's headers.
set(made ${CMAKE_CURRENT_BINARY_DIR})
set(headers shared_types.h shared_functions.h per_thread.h blas_functions.h rand_functions.h
            rand_device.h)
list(TRANSFORM headers PREPEND include/lockstep/hip/)
list(TRANSFORM headers PREPEND ${LOCKSTEP_SHARE_DIR}/ OUTPUT_VARIABLE copies)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../include/*)
add_custom_command(OUTPUT ${headers} hip_runtime.inc hip_blas.inc hip_rand.inc ${copies}
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/make_api.py ${CMAKE_CXX_COMPILER} ${made}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${made}/include ${LOCKSTEP_SHARE_DIR}/include
  DEPENDS make_api.py declarations.py names.txt ${sources} COMMENT "Making HIP's API" VERBATIM)
add_custom_target(lockstep_hip_api DEPENDS ${copies})

# For our own code, which converts between the two APIs.
add_library(lockstep_hip_headers INTERFACE)
target_include_directories(lockstep_hip_headers SYSTEM INTERFACE
                           ${PROJECT_SOURCE_DIR}/sdk/include ${made} ${made}/include)
target_compile_definitions(lockstep_hip_headers INTERFACE __HIP_PLATFORM_NVIDIA__
                           __LOCKSTEP_DEFINES_HIP__)
add_dependencies(lockstep_hip_headers lockstep_hip_api)
