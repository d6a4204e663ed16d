lockstep_component(engine USES lockstep_ir)
