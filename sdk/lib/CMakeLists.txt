# The device library: share/lockstep/lib/device-nvptx.bc and device-amdgcn.bc.

foreach(tool clang llvm-link opt)
  find_program(LOCKSTEP_SDK_${tool} ${tool} HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
endforeach()
find_file(LOCKSTEP_LIBCLC nvptx64--.bc REQUIRED
  PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc ${LLVM_INSTALL_PREFIX}/share/clc)

set(common_flags -std=c++17 -O2 -Wall -Wextra -Werror -Wno-unused-parameter -Qunused-arguments
    -ffp-contract=off -fgpu-rdc -fuse-cuid=none --cuda-device-only --no-offload-new-driver
    -nogpuinc -nogpulib --cuda-path=/nonexistent --rocm-path=/nonexistent
    -I${PROJECT_SOURCE_DIR}/sdk/include -Xclang -disable-llvm-passes -emit-llvm -c)
set(nvptx_flags -x cuda --offload-arch=sm_61 --cuda-feature=+ptx63)
set(amdgcn_flags -x hip --offload-arch=gfx1100)

file(GLOB_RECURSE library_headers CONFIGURE_DEPENDS *.h)
set(used_headers amdgcn amdgcn_abi config conversions float_intrinsics integer libc math
    math_library math_table min_max nvptx software_rounding target)
list(TRANSFORM used_headers REPLACE ".+" "${PROJECT_SOURCE_DIR}/sdk/include/lockstep/device/\\0.h")

add_executable(make_portable make_portable.cpp)
target_link_libraries(make_portable PRIVATE lockstep_llvm)
set_target_properties(make_portable PROPERTIES LOCKSTEP_UNSANITIZED ON)

# Compiles each source for the target, and names the results in `modules`.
function(compile_for target)
  set(modules)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM stem)
    set(module ${stem}.${target}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${LOCKSTEP_SDK_clang} ${${target}_flags} ${common_flags} ${source} -o ${module}.raw
      COMMAND make_portable ${module}.raw ${module}
      DEPENDS ${source} ${library_headers} ${used_headers} make_portable
      COMMENT "Compiling ${stem} for ${target}" VERBATIM)
    list(APPEND modules ${module})
  endforeach()
  set(modules ${modules} PARENT_SCOPE)
endfunction()

# One copy of libclc serves both targets, so that they compute the same bits.
compile_for(nvptx ${CMAKE_CURRENT_SOURCE_DIR}/libclc_imports.cu)
add_custom_command(OUTPUT libclc.bc
  COMMAND ${LOCKSTEP_SDK_llvm-link} --suppress-warnings --only-needed --internalize ${modules}
          ${LOCKSTEP_LIBCLC} -o libclc.linked
  COMMAND ${LOCKSTEP_SDK_opt} -passes=sroa libclc.linked -o libclc.raw
  COMMAND make_portable libclc.raw libclc.bc --any-target
  DEPENDS ${modules} ${LOCKSTEP_LIBCLC} make_portable
  COMMENT "Extracting from libclc" VERBATIM)

# These passes know nothing of the target. The rest run once the library is in a program.
set(passes "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),function-attrs,globaldce")

set(libraries)
foreach(target nvptx amdgcn)
  file(GLOB sources CONFIGURE_DEPENDS c_names.cu libdevice.cu portable.cu math/*.cu ${target}/*.cu)
  compile_for(${target} ${sources})
  set(library ${LOCKSTEP_SHARE_DIR}/lib/device-${target}.bc)
  add_custom_command(OUTPUT ${library}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${LOCKSTEP_SHARE_DIR}/lib
    COMMAND ${LOCKSTEP_SDK_llvm-link} --suppress-warnings ${modules} libclc.bc -o ${target}.bc
    COMMAND ${LOCKSTEP_SDK_opt} -passes=${passes} ${target}.bc -o ${library}
    DEPENDS ${modules} libclc.bc COMMENT "Linking device-${target}.bc" VERBATIM)
  list(APPEND libraries ${library})
endforeach()
add_custom_target(lockstep_device_library DEPENDS ${libraries})
