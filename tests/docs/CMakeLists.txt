find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME docs_${name} COMMAND Python3::Interpreter -B
    ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py ${page} --build ${PROJECT_BINARY_DIR})
  set_tests_properties(docs_${name} PROPERTIES TIMEOUT 900)
endforeach()
