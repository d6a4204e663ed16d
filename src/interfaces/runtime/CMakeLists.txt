add_library(lockstep_driver_library STATIC driver_library.cpp)
target_include_directories(lockstep_driver_library SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/sdk/include)
target_link_libraries(lockstep_driver_library PUBLIC lockstep_settings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(driver_library|version_[0-9]+|hip/.*)\\.cpp$")
add_library(lockstep_runtime OBJECT ${sources})
target_link_libraries(lockstep_runtime PUBLIC lockstep_driver_library)

# Programs link against the newest.
foreach(version 12 13)
  set(target lockstep_cudart)
  set(options)
  if(version EQUAL 12)
    set(target lockstep_cudart12)
    set(options NO_LINK_NAME)
  endif()
  configure_file(exports.map.in exports-${version}.map @ONLY)
  lockstep_cuda_library(${target} NAME cudart VERSION ${version} ${options}
                        EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/exports-${version}.map
                        SOURCES entry_points/version_${version}.cpp USES lockstep_runtime)
  add_dependencies(${target} lockstep_cuda)
endforeach()

file(GLOB hip CONFIGURE_DEPENDS hip/*.cpp)
target_sources(lockstep_cudart PRIVATE ${hip})
target_link_libraries(lockstep_cudart PRIVATE lockstep_hip_headers)
