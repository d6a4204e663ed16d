cmake_minimum_required(VERSION 3.21)
project(lockstep_api_examples LANGUAGES C CXX)

find_package(lockstep 0.1 REQUIRED)

find_package(GTest REQUIRED)
add_executable(kernel_test kernel_test.cpp)
target_link_libraries(kernel_test PRIVATE lockstep::lockstep GTest::gtest_main)
target_compile_definitions(kernel_test PRIVATE KERNEL="${CMAKE_CURRENT_SOURCE_DIR}/reverse.cu")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/mlir)
add_executable(hello_builder hello_builder.cpp)
target_include_directories(hello_builder SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(hello_builder PRIVATE lockstep::lockstep MLIR LLVM)
