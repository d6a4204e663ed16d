lockstep_unit_tests(cli USES lockstep_cli)
