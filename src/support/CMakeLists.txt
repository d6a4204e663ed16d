lockstep_component(support USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} ${LOCKSTEP_XXHASH}
                   ${LOCKSTEP_ELF} LLVMDemangle
                   EXCLUDE guest/guest.cpp)
target_include_directories(lockstep_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(kernel_names.cpp PROPERTIES COMPILE_OPTIONS "-isystem${LLVM_INCLUDE_DIR}")
# A program that embeds lockstep may have an LLVM of its own.
target_link_options(lockstep_support INTERFACE LINKER:--exclude-libs,libLLVMDemangle.a)
