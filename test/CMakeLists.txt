# Tests labelled `large` take minutes under emulation or sanitizers: `ctest -LE large` leaves them out.
find_package(Threads REQUIRED)

set(NNPOOL_TESTED_TARGET nnpool::dispatch CACHE STRING "nnpool::dispatch, or nnpool::nnpool to test the headers alone")

# The kernels are optimised in their own libraries. The tests take twice as long to compile at -O3.
add_compile_options(-O1)

set(element_types ${NNPOOL_TYPES})
list(REMOVE_ITEM element_types fixed)
list(TRANSFORM element_types REPLACE "^f32$" float)
list(TRANSFORM element_types REPLACE "^(b?)f16$" "\\1float16")
list(TRANSFORM element_types REPLACE "^s([0-9]+)$" "std::int\\1_t")
list(TRANSFORM element_types REPLACE "^u8$" "std::uint8_t")
list(JOIN element_types "," element_types)

# The only file of the random and threaded tests that makes plans. With the headers alone it holds the kernels, so it
# is optimised as the build type says.
add_library(nnpool_test_plans OBJECT support/tested_types.cpp)
get_target_property(options nnpool_test_plans COMPILE_OPTIONS)
if(NOT NNPOOL_TESTED_TARGET STREQUAL "nnpool::dispatch")
  list(REMOVE_ITEM options -O1)
endif()
set_target_properties(nnpool_test_plans PROPERTIES COMPILE_OPTIONS "${options}")
target_include_directories(nnpool_test_plans PUBLIC .)
target_link_libraries(nnpool_test_plans PUBLIC ${NNPOOL_TESTED_TARGET})
set_source_files_properties(support/tested_types.cpp PROPERTIES COMPILE_DEFINITIONS "NNPOOL_TESTED_TYPES=${element_types}")

add_library(nnpool_test_support STATIC support/compare.cpp support/drawn_layers.cpp support/hostile_call.cpp
                                       support/layer_families.cpp support/random_call.cpp support/random_geometry.cpp
                                       support/wide_call.cpp)
target_link_libraries(nnpool_test_support PUBLIC nnpool_test_plans)

function(nnpool_add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE nnpool_test_support nnpool::testing GTest::gtest_main Threads::Threads)
endfunction()

# These two programs serve whichever types NNPOOL_TYPES names.
file(GLOB random_sources CONFIGURE_DEPENDS random/*_test.cpp)
nnpool_add_test_program(nnpool-random-test ${random_sources})
add_test(NAME random COMMAND nnpool-random-test)

if(NOT EMSCRIPTEN)
  nnpool_add_test_program(nnpool-threads-test promises/threads_test.cpp)
  add_test(NAME threads COMMAND nnpool-threads-test)
endif()

# Decoding and the sources given are compiled again here, so that libFuzzer sees their branches. To have it see the
# kernels' too, add -fsanitize=fuzzer-no-link to CMAKE_CXX_FLAGS.
function(nnpool_add_fuzzer name runs)
  add_executable(nnpool-${name} ${ARGN} support/hostile_call.cpp)
  target_compile_options(nnpool-${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(nnpool-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(nnpool-${name} PRIVATE nnpool_test_support)
  add_test(NAME ${name} COMMAND nnpool-${name} -seed=1 -runs=${runs} -max_len=256 -len_control=0)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,-]*address")
  nnpool_add_fuzzer(fuzz 30000 fuzz/descriptor_fuzzer.cpp support/tested_types.cpp)
  if(NNPOOL_BUILD_C)
    nnpool_add_fuzzer(fuzz-c 10000 fuzz/c_fuzzer.cpp c/c_types.cpp)
    target_link_libraries(nnpool-fuzz-c PRIVATE nnpool::c)
  endif()
endif()

list(LENGTH NNPOOL_TYPES part_count)
nnpool_wanted_lists(lists)
nnpool_macros_to_keep_only(left_out ${lists})
if(part_count LESS 7 OR left_out OR NOT NNPOOL_TESTED_TARGET STREQUAL "nnpool::dispatch")
  message(STATUS "nnpool-tests is left out: it needs nnpool::dispatch with all its parts")
  return()
endif()

# This one is a program of its own, and small, so that an emulator can run it.
if(TARGET nnpool_avx512)
  nnpool_add_test_program(nnpool-twins-test detail/kernels/twins_test.cpp)
  add_test(NAME twins COMMAND nnpool-twins-test)
endif()

if(NNPOOL_BUILD_C)
  nnpool_add_test_program(nnpool-c-test c/abi_test.cpp c/calls_test.cpp c/c_types.cpp c/random_calls_test.cpp)
  target_link_libraries(nnpool-c-test PRIVATE nnpool::c)
  add_test(NAME c COMMAND nnpool-c-test)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
list(FILTER sources EXCLUDE REGEX "^(c|packaging|random|tools)/|/(real_layers|threads|twins)_test")
# These two map files into memory, and run threads on stacks of their own.
set(has_posix FALSE)
if(UNIX AND NOT EMSCRIPTEN)
  set(has_posix TRUE)
else()
  list(FILTER sources EXCLUDE REGEX "^promises/(size|stack)_test")
endif()
file(GLOB own_lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" detail/*/CMakeLists.txt)
foreach(own_list IN LISTS own_lists)
  cmake_path(GET own_list PARENT_PATH folder)
  list(FILTER sources EXCLUDE REGEX "^${folder}/")
  add_subdirectory(${folder})
endforeach()
nnpool_add_test_program(nnpool-tests ${sources})
if(NNPOOL_KERNEL_OPTIMIZATION MATCHES "^-O[23]$")
  set_source_files_properties(promises/registers_test.cpp PROPERTIES COMPILE_DEFINITIONS NNPOOL_KERNELS_ARE_OPTIMISED)
endif()
if(TARGET nnpool_cases)
  target_sources(nnpool-tests PRIVATE promises/real_layers_test.cpp)
  target_link_libraries(nnpool-tests PRIVATE nnpool_cases)
  set_source_files_properties(promises/real_layers_test.cpp PROPERTIES COMPILE_DEFINITIONS
                              "NNPOOL_LAYERS_FILE=\"${PROJECT_SOURCE_DIR}/bench/layers.jsonl\"")
endif()

add_test(NAME unit COMMAND nnpool-tests "--gtest_filter=-*KernelSweep.*:*GeneralKernel.*:*StripKernels.*:*Witnesses.*:*Stack*.*:*Large*.*")
foreach(type IN ITEMS f32 f16 bf16 s8 u8 s16)
  add_test(NAME kernels_${type} COMMAND nnpool-tests "--gtest_filter=*KernelSweep.*/${type}:*GeneralKernel.*/${type}:*StripKernels.*/${type}:*Witnesses.*/${type}")
endforeach()
add_test(NAME large COMMAND nnpool-tests "--gtest_filter=*Large*.*")
set_tests_properties(large PROPERTIES LABELS large)
# Sanitizers enlarge frames, or move them off the stack.
if(has_posix AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME stack COMMAND nnpool-tests "--gtest_filter=*Stack*.*")
endif()
