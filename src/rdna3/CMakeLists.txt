find_library(LOCKSTEP_DW dw REQUIRED)
find_library(LOCKSTEP_ELF elf REQUIRED)

lockstep_component(rdna3 USES lockstep_ir lockstep_own_llvm ${LOCKSTEP_DW} ${LOCKSTEP_ELF}
                         EXCLUDE plugin.cpp)
lockstep_plugin(rdna3 SOURCES plugin.cpp USES lockstep_rdna3)
