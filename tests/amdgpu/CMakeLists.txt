lockstep_unit_tests(amdgpu SOURCES assembler.cpp cases.cpp USES lockstep_amdgpu lockstep_harness)
target_compile_definitions(amdgpu_tests PRIVATE
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}" DOCS="${PROJECT_SOURCE_DIR}/docs")
