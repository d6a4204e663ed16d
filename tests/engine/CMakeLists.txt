lockstep_unit_tests(engine SOURCES random_kernel.cpp USES lockstep_harness)

# The operations again, on the code for hosts with less SIMD than this one may have.
foreach(level avx2 baseline)
  add_test(NAME engine_${level} COMMAND engine_tests --gtest_brief=1
    --gtest_filter=*/Operations.*/Interpreter:*/Accesses.*/Interpreter)
  set_tests_properties(engine_${level} PROPERTIES ENVIRONMENT LOCKSTEP_SIMD=${level})
endforeach()
