lockstep_unit_tests(jit USES lockstep_harness lockstep_jit)

add_executable(jit_passes run_passes.cpp)
target_link_libraries(jit_passes PRIVATE lockstep_jit)
set_target_properties(jit_passes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
