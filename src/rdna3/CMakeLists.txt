lockstep_component(rdna3 USES lockstep_ir lockstep_llvm EXCLUDE plugin.cpp)
lockstep_plugin(rdna3 SOURCES plugin.cpp USES lockstep_rdna3)
