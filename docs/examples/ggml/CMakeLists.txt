# A project of its own, as an engine's would be.
cmake_minimum_required(VERSION 3.21)
project(nnpool_ggml LANGUAGES C CXX)

set(NNPOOL_BUILD_C ON)
set(NNPOOL_TYPES "f32;f16" CACHE STRING "The types that ggml pools")
set(NNPOOL_OPS "max;average;float_output" CACHE STRING "The operations that ggml has")
add_subdirectory(../../.. nnpool)

find_path(GGML_INCLUDE_DIR ggml-cpu.h REQUIRED)
find_library(GGML_BASE ggml-base REQUIRED)
find_library(GGML_CPU ggml-cpu REQUIRED)

add_executable(compare_ggml compare.c pool_op.c)
set_target_properties(compare_ggml PROPERTIES C_STANDARD 11)
target_compile_options(compare_ggml PRIVATE -Wall -Wextra -Wconversion)
target_include_directories(compare_ggml SYSTEM PRIVATE "${GGML_INCLUDE_DIR}")
target_link_libraries(compare_ggml PRIVATE nnpool::c "${GGML_CPU}" "${GGML_BASE}")
