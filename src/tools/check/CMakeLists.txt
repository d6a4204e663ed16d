lockstep_component(check USES lockstep_engine lockstep_report ${CMAKE_DL_LIBS})
