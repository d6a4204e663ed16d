lockstep_component(isa USES lockstep_ir lockstep_target)
