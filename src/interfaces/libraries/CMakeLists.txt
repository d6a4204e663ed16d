# Stand-ins for NVIDIA's libraries, under their names.

file(GLOB common CONFIGURE_DEPENDS common/*.cpp)
add_library(lockstep_libraries STATIC ${common})
target_link_libraries(lockstep_libraries PUBLIC lockstep_driver_library)
add_dependencies(lockstep_libraries lockstep_cuda)

# lockstep_stand_in(FOLDER NAME VERSION EXPORTS USES...), where EXPORTS is a version script.
function(lockstep_stand_in folder name version exports)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${exports}\n")
  lockstep_cuda_library(lockstep_${name} NAME ${name} VERSION ${version} EXPORTS ${script}
                        NO_LINK_NAME SOURCES ${sources} USES lockstep_libraries ${ARGN})
  set_property(GLOBAL APPEND PROPERTY LOCKSTEP_STAND_INS lockstep_${name})
endfunction()

# Our own copy, hidden, cannot be confused with a BLAS that the program has.
set(openblas ${CMAKE_LIBRARY_ARCHITECTURE}/openblas-pthread)
find_path(LOCKSTEP_OPENBLAS_HEADERS openblas_config.h HINTS /usr/include/${openblas}
          PATH_SUFFIXES openblas REQUIRED)
find_library(LOCKSTEP_OPENBLAS libopenblas.a HINTS /usr/lib/${openblas} REQUIRED)
find_path(LOCKSTEP_KISS_FFT kissfft/kissfft.hh REQUIRED)

set(lt "libcublasLt.so.13 { global: cublasLt*; };")
lockstep_stand_in(blas cublas 13 "libcublas.so.13 { global: cublas*; local: *; }; ${lt}"
                  ${LOCKSTEP_OPENBLAS})
target_include_directories(lockstep_cublas SYSTEM PRIVATE ${LOCKSTEP_OPENBLAS_HEADERS})
target_compile_definitions(lockstep_cublas PRIVATE __LOCKSTEP_DEFINES_BLAS__)
lockstep_stand_in(rand curand 10 "libcurand.so.10 { global: curand*; local: *; };")
lockstep_stand_in(fft cufft 12 "libcufft.so.12 { global: cufft*; local: *; };")
target_include_directories(lockstep_cufft SYSTEM PRIVATE ${LOCKSTEP_KISS_FFT})
# Otherwise each product of complex numbers is a call that looks for infinities.
target_compile_options(lockstep_cufft PRIVATE -fcx-limited-range)
lockstep_stand_in(rtc nvrtc 13 "libnvrtc.so.13 { global: nvrtc*; local: *; };" lockstep_hipcc)
lockstep_stand_in(nvml nvidia-ml 1 "{ global: nvml*; local: *; };")
lockstep_stand_in(nccl nccl 2 "{ global: nccl*; local: *; };")

# cuBLASLt shares its OpenBLAS with cuBLAS, so this one is empty and leads there.
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/empty.c CONTENT "\n")
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/cublasLt.map CONTENT "${lt}\n")
lockstep_cuda_library(lockstep_cublasLt NAME cublasLt VERSION 13 NO_LINK_NAME
                      EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/cublasLt.map
                      SOURCES ${CMAKE_CURRENT_BINARY_DIR}/empty.c USES lockstep_cublas)
target_link_options(lockstep_cublasLt PRIVATE LINKER:--no-as-needed)
