lockstep_component(jit USES lockstep_engine lockstep_interpreter lockstep_host_codegen
                   EXCLUDE plugin.cpp)
lockstep_plugin(jit SOURCES plugin.cpp USES lockstep_jit GUEST)
