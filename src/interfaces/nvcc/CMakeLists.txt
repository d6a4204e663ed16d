lockstep_component(nvcc USES lockstep_cli EXCLUDE main.cpp)

add_executable(lockstep-nvcc main.cpp)
target_link_libraries(lockstep-nvcc PRIVATE lockstep_nvcc)
target_compile_definitions(lockstep-nvcc PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep-nvcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-nvcc)

# The part of find_package(lockstep) that builds CUDA and HIP sources.
configure_file(lockstep-cuda.cmake ${PROJECT_BINARY_DIR}/lib/cmake/lockstep/lockstep-cuda.cmake
               COPYONLY)

# A folder in the shape of NVIDIA's toolkit, for build systems that look inside one.
set(toolkit ${PROJECT_BINARY_DIR}/lib/lockstep-toolkit)
set(meson ${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
file(REMOVE_RECURSE ${toolkit})
file(MAKE_DIRECTORY ${toolkit}/bin ${meson})
file(CREATE_LINK ../../../bin/lockstep-nvcc ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../share/lockstep/include ${toolkit}/include SYMBOLIC)
file(CREATE_LINK ../../include ${meson}/include SYMBOLIC)
file(COPY host-link __nvcc_device_query DESTINATION ${toolkit}/bin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host-link __nvcc_device_query)
file(WRITE ${toolkit}/version.txt "CUDA Version 13.0.0\n")
file(WRITE ${toolkit}/nvvm/libdevice/README "CMake knows a toolkit by this folder.\n")

set(empty "!<arch>\n")
file(WRITE ${toolkit}/nvvm/lib64/libnvvm.so ${empty})

# Each library is a linker script that leads to the forwarder.
foreach(folder ${toolkit}/lib64 ${toolkit}/lib64/stubs ${meson}/lib)
  file(RELATIVE_PATH forwarder ${folder} ${LOCKSTEP_PRIVATE_LIB_DIR}/liblockstep-cuda.so)
  set(script "INPUT(${forwarder})\n")
  foreach(name cuda nvidia-ml)
    file(WRITE ${folder}/lib${name}.so ${script})
  endforeach()
  if(folder MATCHES stubs$)
    continue()
  endif()
  foreach(name cudart cublas cublasLt curand cufft nvrtc nvrtc-builtins nccl)
    file(WRITE ${folder}/lib${name}.so ${script})
    file(WRITE ${folder}/lib${name}_static.a ${script})
  endforeach()
  foreach(name cudadevrt culibos nvToolsExt)
    file(WRITE ${folder}/lib${name}.a ${empty})
  endforeach()
  # A project then configures, and only its programs that call these fail to link.
  foreach(name cusolver cusparse nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc
               npps nvJitLink nvjpeg)
    file(WRITE ${folder}/lib${name}.so ${empty})
  endforeach()
endforeach()
