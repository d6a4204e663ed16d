lockstep_unit_tests(api USES lockstep_api lockstep_llvm)
add_dependencies(api_tests lockstep_optimizer_plugin lockstep_mlir_plugin lockstep_clang_plugin
                 lockstep_spirv_plugin lockstep_jit_plugin lockstep_amdgpu_plugin lockstep_sdk lockstep_cuda)
