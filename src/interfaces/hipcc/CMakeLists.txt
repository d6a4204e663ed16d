lockstep_component(hipcc USES lockstep_nvcc EXCLUDE main.cpp)

add_executable(lockstep-hipcc main.cpp)
target_link_libraries(lockstep-hipcc PRIVATE lockstep_hipcc)
target_compile_definitions(lockstep-hipcc PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep-hipcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-hipcc)

# A folder in the shape of ROCm, for build systems that look inside one.
include(CMakePackageConfigHelpers)
set(rocm ${PROJECT_BINARY_DIR}/lib/lockstep-rocm)
file(REMOVE_RECURSE ${rocm})
foreach(command hipcc hipconfig rocm_agent_enumerator)
  configure_file(${command} ${rocm}/bin/${command} COPYONLY)
endforeach()
# It stays out of bin, where it would hide the machine's own.
configure_file(hipcc ${rocm}/llvm/clang++ COPYONLY)
foreach(package hip hip-lang hiprtc hipblas rocblas hiprand)
  configure_file(hip-config.cmake ${rocm}/lib/cmake/${package}/${package}-config.cmake COPYONLY)
  write_basic_package_version_file(${rocm}/lib/cmake/${package}/${package}-config-version.cmake
                                   VERSION 6.3.0 COMPATIBILITY AnyNewerVersion)
endforeach()
file(CREATE_LINK ../../share/lockstep/include ${rocm}/include SYMBOLIC)
foreach(library amdhip64 hiprtc hipblas hiprand)
  file(WRITE ${rocm}/lib/lib${library}.so "INPUT(../../lockstep/liblockstep-cuda.so)\n")
endforeach()
