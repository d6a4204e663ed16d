# The Vulkan driver, and the manifest by which the loader finds it.

find_file(LOCKSTEP_VULKAN_REGISTRY vk.xml PATH_SUFFIXES share/vulkan/registry REQUIRED)
find_program(LOCKSTEP_PYTHON3 python3 REQUIRED)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
add_custom_command(OUTPUT ${tables}
  COMMAND ${LOCKSTEP_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/make_tables.py
          ${LOCKSTEP_VULKAN_REGISTRY} ${tables}
  DEPENDS make_tables.py ${LOCKSTEP_VULKAN_REGISTRY} COMMENT "Reading the Vulkan registry" VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: vk_icd*; local: *; };\n")
lockstep_plugin(vulkan SOURCES ${sources} ${tables} USES lockstep_libraries lockstep_compiler)
target_link_options(lockstep_vulkan_plugin PRIVATE LINKER:--version-script=${exports}
                                                   LINKER:-z,nodelete)
# Vulkan's structures are mostly zeros.
target_compile_options(lockstep_vulkan_plugin PRIVATE -Wno-missing-field-initializers)

file(CONFIGURE OUTPUT ${LOCKSTEP_PRIVATE_LIB_DIR}/vulkan_icd.json CONTENT [[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "./liblockstep-vulkan.so", "api_version": "1.3.0"}
}
]])
