# The random calls again, against nnpool::nnpool, where the kernels take a user's flags. tools/run-matrix builds it.
#   TYPES         C++ element types, with commas between them
#   KERNEL_FLAGS  a list of flags for the one file that makes plans; -m flags belong in CMAKE_CXX_FLAGS
cmake_minimum_required(VERSION 3.21)
project(header_mode LANGUAGES CXX)

add_subdirectory(../../.. nnpool)
find_package(GTest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS ../../support/*.cpp)
add_executable(random_calls ../../random/random_calls_test.cpp ${support_sources})
target_include_directories(random_calls PRIVATE ../..)
target_link_libraries(random_calls PRIVATE nnpool::nnpool nnpool::testing GTest::gtest_main)
target_compile_options(random_calls PRIVATE -O1)
set_source_files_properties(../../support/tested_types.cpp PROPERTIES COMPILE_OPTIONS "${KERNEL_FLAGS}"
                                                                      COMPILE_DEFINITIONS "NNPOOL_TESTED_TYPES=${TYPES}")
