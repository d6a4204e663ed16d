file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lockstep_plugin(rocm SOURCES ${sources} USES lockstep_images lockstep_hip_headers)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: cu*; local: *; };\n")
target_link_options(lockstep_rocm_plugin PRIVATE LINKER:-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
add_dependencies(lockstep_cuda lockstep_rocm_plugin)
