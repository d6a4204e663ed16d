lockstep_component(ir USES lockstep_support)
