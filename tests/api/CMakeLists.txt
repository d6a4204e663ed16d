lockstep_unit_tests(api USES lockstep_api)
