lockstep_unit_tests(driver USES lockstep_cuda ${CMAKE_DL_LIBS})
