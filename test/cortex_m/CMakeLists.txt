# The tests that run on an emulated Cortex-M. This is a project of its own, for tools/cmake/toolchains/cortex-m.cmake.
cmake_minimum_required(VERSION 3.21...3.31)
project(nnpool_cortex_m_tests LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -Wno-psabi)
enable_testing()
add_subdirectory(../../docs/examples/cortex_m example)

# add_program(NAME SOURCES... LINK LIBRARIES...)
function(add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" LINK)
  add_executable(${name} ${program_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE board ${program_LINK})
endfunction()

add_library(calls OBJECT calls.cpp)
target_link_libraries(calls PRIVATE nnpool::nnpool)
add_library(harness STATIC draw.cpp guarded_input.cpp measure.cpp reference.cpp)
target_link_libraries(harness PUBLIC nnpool::nnpool)

add_program(check_calls check_calls.cpp LINK calls harness)
add_test(NAME check_calls COMMAND check_calls)
add_program(count count.cpp LINK calls harness)
add_test(NAME count COMMAND count)

# These two are meant to fault.
foreach(side before after)
  add_program(stray_${side} stray_read.cpp LINK harness)
  target_compile_definitions(stray_${side} PRIVATE SIDE=${side})
  add_test(NAME a_read_${side}_the_input_faults COMMAND stray_${side})
  set_tests_properties(a_read_${side}_the_input_faults PROPERTIES PASS_REGULAR_EXPRESSION "the core faulted")
endforeach()

# A call's flash is what it adds to a program that does nothing.
add_library(idle OBJECT idle.cpp)
target_link_libraries(idle PRIVATE board)
foreach(call nothing average_s8 max_s8 average_s16 max_s16)
  add_program(flash_${call} LINK idle calls)
  if(NOT call STREQUAL "nothing")
    target_link_options(flash_${call} PRIVATE -Wl,--require-defined=${call})
  endif()
endforeach()

# Plans take far longer to compile than the rest, so they are built only by name, and have a label.
foreach(target nnpool dispatch)
  add_program(plans_${target} check_plans.cpp heap.cpp LINK harness nnpool::${target})
  set_target_properties(plans_${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  list(TRANSFORM NNPOOL_TYPES PREPEND TESTS_ OUTPUT_VARIABLE tested)
  target_compile_definitions(plans_${target} PRIVATE ${tested})
  add_test(NAME plans_${target} COMMAND plans_${target})
  set_tests_properties(plans_${target} PROPERTIES LABELS plans)
endforeach()
