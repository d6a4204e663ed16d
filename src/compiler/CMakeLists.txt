# These make plugins, so that a build that is found in the cache never loads LLVM.
file(GLOB_RECURSE optimizer CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} optimizer/*.cpp
     rust/passes/*.cpp)
file(GLOB mlir CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} mlir/*.cpp)
file(GLOB spirv CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} spirv/*.cpp)
file(GLOB clang CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} clang/plugin/*.cpp)

lockstep_component(compiler USES lockstep_support lockstep_target
                   EXCLUDE ${optimizer} ${mlir} ${spirv} ${clang})
lockstep_plugin(clang SOURCES ${clang} USES lockstep_clang)
target_include_directories(lockstep_clang_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src
                                                         ${PROJECT_SOURCE_DIR}/include)
lockstep_plugin(optimizer SOURCES ${optimizer} USES lockstep_support lockstep_target lockstep_llvm)
lockstep_plugin(mlir SOURCES ${mlir} USES lockstep_support lockstep_mlir)
# The fuzzer links these objects too.
add_library(lockstep_spirv OBJECT ${spirv})
target_link_libraries(lockstep_spirv PUBLIC lockstep_support ${LOCKSTEP_SPIRV_TOOLS})
lockstep_plugin(spirv SOURCES $<TARGET_OBJECTS:lockstep_spirv> USES lockstep_support ${LOCKSTEP_SPIRV_TOOLS})
target_link_options(lockstep_spirv_plugin PRIVATE LINKER:--exclude-libs,ALL)
# clang could not load an instrumented plugin, and the others spend their time in LLVM.
set_target_properties(lockstep_clang_plugin lockstep_optimizer_plugin lockstep_mlir_plugin
                      PROPERTIES LOCKSTEP_UNSANITIZED ON)
target_compile_definitions(lockstep_compiler PRIVATE
  LOCKSTEP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
set_source_files_properties(linking/openmp.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")

# The main file of a precompiled header, and the start-up code of a program built with -rdc=true.
file(CONFIGURE OUTPUT ${LOCKSTEP_SHARE_DIR}/empty.cu CONTENT "\n")
configure_file(linking/device_link.c ${LOCKSTEP_SHARE_DIR}/lib/device_link.c COPYONLY)
configure_file(rust/rust_module.c ${LOCKSTEP_SHARE_DIR}/lib/rust_module.c COPYONLY)

# Where programs find our runtime without finding our libcuda too.
file(MAKE_DIRECTORY ${LOCKSTEP_PRIVATE_LIB_DIR}/runtime)
foreach(library libcudart.so.13 liblockstep-cuda.so)
  file(CREATE_LINK ../${library} ${LOCKSTEP_PRIVATE_LIB_DIR}/runtime/${library} SYMBOLIC)
endforeach()
