lockstep_component(ptx USES lockstep_isa)
