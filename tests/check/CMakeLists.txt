lockstep_unit_tests(check USES lockstep_check)
