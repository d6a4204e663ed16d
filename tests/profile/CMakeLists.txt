lockstep_unit_tests(profile SOURCES fixture.cpp ../amdgpu/assembler.cpp
                    USES lockstep_profile lockstep_report lockstep_ptx lockstep_amdgpu lockstep_harness)
target_compile_definitions(profile_tests PRIVATE LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
