# An engine that is written in C alone. It takes nnpool from the folder SOURCE if that is set, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(c_consumer LANGUAGES C)

if(SOURCE)
  set(NNPOOL_BUILD_C ON)
  add_subdirectory("${SOURCE}" nnpool)
else()
  find_package(nnpool 0.2 REQUIRED COMPONENTS c)
endif()
add_executable(c_call ../../../docs/examples/c_call.c)
target_link_libraries(c_call PRIVATE nnpool::c)
