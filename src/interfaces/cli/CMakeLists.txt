# These need nothing else, so that the fuzzers can have them without the compiler.
set(arrays array.cpp numpy.cpp)
add_library(lockstep_arrays STATIC ${arrays})
target_link_libraries(lockstep_arrays PUBLIC lockstep_support)

lockstep_component(cli USES lockstep_arrays lockstep_api lockstep_profile lockstep_debug lockstep_report
                   EXCLUDE main.cpp ${arrays})

add_executable(lockstep main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
target_compile_definitions(lockstep PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep_optimizer_plugin lockstep_mlir_plugin lockstep_sdk
                 lockstep_clang_plugin lockstep_spirv_plugin lockstep_vulkan_plugin lockstep_forwarder
                 lockstep_cudart lockstep_jit_plugin lockstep_amdgpu_plugin)

# Where each shell looks for them.
set(share ${PROJECT_BINARY_DIR}/share)
configure_file(completions/lockstep.bash ${share}/bash-completion/completions/lockstep COPYONLY)
configure_file(completions/lockstep.zsh ${share}/zsh/vendor-completions/_lockstep COPYONLY)
configure_file(completions/lockstep.fish ${share}/fish/vendor_completions.d/lockstep.fish COPYONLY)
