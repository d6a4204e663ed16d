lockstep_component(nvcc USES lockstep_cli EXCLUDE main.cpp)

add_executable(lockstep-nvcc main.cpp)
target_link_libraries(lockstep-nvcc PRIVATE lockstep_nvcc)
target_compile_definitions(lockstep-nvcc PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
set_target_properties(lockstep-nvcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_BIN_DIR})
add_dependencies(lockstep lockstep-nvcc)

# The part of find_package(lockstep) that builds CUDA and HIP sources.
configure_file(lockstep-cuda.cmake ${PROJECT_BINARY_DIR}/lib/cmake/lockstep/lockstep-cuda.cmake
               COPYONLY)

# A folder in the shape of NVIDIA's toolkit, for Makefiles that build their paths from CUDA_PATH.
set(toolkit ${PROJECT_BINARY_DIR}/lib/lockstep-toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin)
file(CREATE_LINK ../../../bin/lockstep-nvcc ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../share/lockstep/include ${toolkit}/include SYMBOLIC)
file(CREATE_LINK ../lockstep ${toolkit}/lib64 SYMBOLIC)
