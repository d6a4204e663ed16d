lockstep_component(engine USES lockstep_ir lockstep_target lockstep_host
                   EXCLUDE matrix/simd_products.cpp)
lockstep_simd_builds(lockstep_engine matrix/simd_products.cpp)
