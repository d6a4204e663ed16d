lockstep_unit_tests(rdna3 SOURCES assembler.cpp cases.cpp USES lockstep_rdna3 lockstep_harness)
target_compile_definitions(rdna3_tests PRIVATE
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}" RDNA3_PAGE="${PROJECT_SOURCE_DIR}/docs/rdna3.md")
