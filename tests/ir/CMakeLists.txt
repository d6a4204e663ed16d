lockstep_unit_tests(ir USES lockstep_ir)
# The host's own arithmetic is the reference, in every rounding mode.
set_source_files_properties(evaluate_test.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
