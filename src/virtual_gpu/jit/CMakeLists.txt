lockstep_component(jit USES lockstep_engine lockstep_interpreter lockstep_own_llvm
                   EXCLUDE plugin.cpp)
lockstep_plugin(jit SOURCES plugin.cpp USES lockstep_jit)
