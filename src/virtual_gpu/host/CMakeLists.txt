set(own ${PROJECT_SOURCE_DIR}/src/${LOCKSTEP_HOST})
add_library(lockstep_host STATIC ${own}/simd_level.cpp)
target_link_libraries(lockstep_host PUBLIC lockstep_support)
target_compile_definitions(lockstep_host PUBLIC LOCKSTEP_HOST_HEADER="${LOCKSTEP_HOST}/host.h")

add_library(lockstep_host_codegen STATIC ${own}/codegen.cpp)
target_link_libraries(lockstep_host_codegen PUBLIC lockstep_host lockstep_own_llvm)
