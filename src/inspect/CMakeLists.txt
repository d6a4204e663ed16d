# The RDNA3 half needs LLVM's disassembler, and so is a plugin.
file(GLOB rdna3_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rdna3/*.cpp)
lockstep_component(inspect USES lockstep_ptx lockstep_target EXCLUDE ${rdna3_sources})
lockstep_plugin(inspect SOURCES ${rdna3_sources} USES lockstep_inspect lockstep_rdna3)
