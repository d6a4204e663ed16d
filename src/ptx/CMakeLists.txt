lockstep_component(ptx USES lockstep_ir lockstep_support)
