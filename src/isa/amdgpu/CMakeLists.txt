find_library(LOCKSTEP_DW dw REQUIRED)
find_library(LOCKSTEP_ELF elf REQUIRED)

lockstep_component(amdgpu USES lockstep_isa lockstep_own_llvm ${LOCKSTEP_DW} ${LOCKSTEP_ELF}
                         EXCLUDE plugin.cpp)
lockstep_plugin(amdgpu SOURCES plugin.cpp USES lockstep_amdgpu GUEST)
