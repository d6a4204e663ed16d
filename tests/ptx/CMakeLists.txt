lockstep_unit_tests(ptx SOURCES kernel_fixture.cpp USES lockstep_ptx lockstep_harness)
