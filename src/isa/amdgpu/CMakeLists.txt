find_library(LOCKSTEP_DW dw REQUIRED)

lockstep_component(amdgpu USES lockstep_isa lockstep_own_llvm ${LOCKSTEP_DW}
                         EXCLUDE plugin.cpp)
lockstep_plugin(amdgpu SOURCES plugin.cpp USES lockstep_amdgpu GUEST)
