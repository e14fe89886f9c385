# A bare-metal program that uses nnpool as a subproject. docs/microcontrollers.md has the commands.
cmake_minimum_required(VERSION 3.21...3.31)
project(nnpool_cortex_m_example LANGUAGES CXX)

add_subdirectory(../../.. nnpool)

add_library(board OBJECT board.cpp)
target_compile_features(board PUBLIC cxx_std_17)
target_include_directories(board PUBLIC .)
target_link_options(board PUBLIC -nostartfiles "-T${CMAKE_CURRENT_SOURCE_DIR}/board.ld")

add_executable(example main.cpp)
target_link_libraries(example PRIVATE board nnpool::nnpool)

enable_testing()
add_test(NAME example COMMAND example)
