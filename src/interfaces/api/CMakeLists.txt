lockstep_component(api USES lockstep_compiler lockstep_device lockstep_driver_library
                            lockstep_tools lockstep_inspect lockstep_report)
# exports.map narrows this to what include/lockstep declares.
set_target_properties(lockstep_api PROPERTIES CXX_VISIBILITY_PRESET default)

# liblockstep.so. The command links the same objects statically, and so starts sooner.
add_library(lockstep_library SHARED $<TARGET_OBJECTS:lockstep_api> $<TARGET_OBJECTS:lockstep_inspect>)
target_link_libraries(lockstep_library PRIVATE lockstep_api)
target_include_directories(lockstep_library INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(lockstep_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(lockstep_library PROPERTIES
  OUTPUT_NAME lockstep SOVERSION ${LOCKSTEP_ABI_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(lockstep_library lockstep_optimizer_plugin lockstep_mlir_plugin lockstep_sdk
                 lockstep_clang_plugin lockstep_spirv_plugin lockstep_forwarder
                 lockstep_cudart lockstep_jit_plugin lockstep_amdgpu_plugin)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/lockstep/*.h)
foreach(header IN LISTS headers)
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/lockstep)
configure_file(lockstep-config.cmake.in ${package}/lockstep-config.cmake @ONLY)
write_basic_package_version_file(${package}/lockstep-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
