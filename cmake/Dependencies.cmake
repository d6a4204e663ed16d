find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_library(LOCKSTEP_XXHASH xxhash REQUIRED)
find_library(LOCKSTEP_ELF elf REQUIRED)
find_library(LOCKSTEP_SPIRV_TOOLS NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)

# LLVM's package refuses a request for a bare major version.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/mlir)

add_library(lockstep_llvm INTERFACE)
target_include_directories(lockstep_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockstep_llvm INTERFACE LLVM)

# The virtual GPU has its own copy of what it needs of LLVM, so that it runs where none is installed.
add_library(lockstep_own_llvm INTERFACE)
target_include_directories(lockstep_own_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockstep_own_llvm INTERFACE LLVMOrcJIT LLVMPasses ${LOCKSTEP_LLVM_BACKEND}
                      LLVMAMDGPUDisassembler LLVMAMDGPUDesc)
# In a program this would hide a sanitizer's malloc too.
target_link_options(lockstep_own_llvm INTERFACE
                    "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:--exclude-libs,ALL>")

add_library(lockstep_mlir INTERFACE)
target_include_directories(lockstep_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS})
target_link_libraries(lockstep_mlir INTERFACE MLIR lockstep_llvm)

# clang's own package insists on files of tools that we do not use.
find_path(LOCKSTEP_CLANG_HEADERS clang/AST/ASTConsumer.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)
find_library(LOCKSTEP_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
add_library(lockstep_clang INTERFACE)
target_include_directories(lockstep_clang SYSTEM INTERFACE ${LOCKSTEP_CLANG_HEADERS})
target_link_libraries(lockstep_clang INTERFACE ${LOCKSTEP_CLANG_LIBRARY} lockstep_llvm)
