add_library(lockstep_fuzz_targets STATIC targets.cpp)
target_include_directories(lockstep_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(lockstep_fuzz_targets PUBLIC lockstep_images lockstep_interpreter lockstep_amdgpu lockstep_arrays)
target_link_libraries(lockstep_fuzz_targets PRIVATE lockstep_spirv)

lockstep_unit_tests(fuzz USES lockstep_fuzz_targets)
target_compile_definitions(fuzz_tests PRIVATE FUZZ_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

if(LOCKSTEP_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE lockstep_fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
