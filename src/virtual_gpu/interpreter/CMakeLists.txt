lockstep_component(interpreter USES lockstep_engine EXCLUDE simd/handlers.cpp)
lockstep_simd_builds(lockstep_interpreter simd/handlers.cpp)
