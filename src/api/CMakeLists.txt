lockstep_component(api USES lockstep_compiler)
