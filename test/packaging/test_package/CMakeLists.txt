# The least program that uses an installed nnpool::dispatch. It tests the Conan package and the vcpkg port.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(NNPOOL_TYPES f32 CACHE STRING "The one type that this program pools")
set(NNPOOL_KERNEL_OPTIMIZATION -O0 CACHE STRING "Unoptimised kernels compile sooner")
find_package(nnpool 0.2 REQUIRED)
add_executable(consumer ../consumer/main.cpp ../consumer/pool_layer.cpp)
target_link_libraries(consumer PRIVATE nnpool::dispatch)
