# Defines nnpool::nnpool, nnpool::dispatch and nnpool::testing. The top-level list file and the installed package both
# include this, so the dispatch sources are always compiled in the consumer's build, by the consumer's compiler.

include("${CMAKE_CURRENT_LIST_DIR}/instruction_sets.cmake")

set(NNPOOL_TYPES "f32;f16;bf16;s8;u8;s16;fixed" CACHE STRING "The parts that nnpool::dispatch compiles")
set(NNPOOL_OPS "max;min;indices;average;sum;lp;float_output;mask" CACHE STRING "The operations that are compiled")
set(NNPOOL_KERNEL_OPTIMIZATION "-O2" CACHE STRING "How nnpool::dispatch is optimised, in every build type")
mark_as_advanced(NNPOOL_KERNEL_OPTIMIZATION)

# Sets `result` to xsimd's include directories, or to a false value.
# Only the headers are taken: Debian 12's xsimd target links a library that does not exist, and cross builds miss it.
function(nnpool_find_xsimd result)
  if(TARGET xsimd)
    get_target_property(directories xsimd INTERFACE_INCLUDE_DIRECTORIES)
    set(${result} "${directories}" PARENT_SCOPE)
    return()
  endif()
  find_path(NNPOOL_XSIMD_INCLUDE_DIR xsimd/xsimd.hpp DOC "The directory that holds xsimd/xsimd.hpp")
  if(NNPOOL_XSIMD_INCLUDE_DIR)
    file(READ "${NNPOOL_XSIMD_INCLUDE_DIR}/xsimd/config/xsimd_config.hpp" config)
    string(REGEX MATCH "XSIMD_VERSION_MAJOR ([0-9]+).*XSIMD_VERSION_MINOR ([0-9]+)" _ "${config}")
    set(version "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
    if(version VERSION_LESS 8.1)
      message(FATAL_ERROR "nnpool needs xsimd 8.1 or later, and ${NNPOOL_XSIMD_INCLUDE_DIR} holds ${version}. "
                          "Set NNPOOL_XSIMD_INCLUDE_DIR to a newer one.")
    endif()
  endif()
  set(${result} "${NNPOOL_XSIMD_INCLUDE_DIR}" PARENT_SCOPE)
endfunction()

# Sets `result` to a target for cpuinfo, or to a false value where it is absent, unwanted or would not be called.
# An installed copy is taken only if NNPOOL_USE_CPUINFO is on, since a stray shared one would break a static link.
# find_package(cpuinfo) is no use: on Debian 12 it is a fatal error, even with QUIET.
function(nnpool_find_cpuinfo result)
  set(${result} "" PARENT_SCOPE)
  nnpool_targets_x86(x86)
  if(NOT x86 OR (DEFINED NNPOOL_USE_CPUINFO AND NOT NNPOOL_USE_CPUINFO))
    return()
  endif()
  foreach(target cpuinfo::cpuinfo cpuinfo nnpool_cpuinfo)
    if(TARGET ${target})
      set(${result} ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  if(NOT NNPOOL_USE_CPUINFO)
    return()
  endif()
  find_path(NNPOOL_CPUINFO_INCLUDE_DIR cpuinfo.h)
  find_library(NNPOOL_CPUINFO_LIBRARY cpuinfo)
  if(NNPOOL_CPUINFO_INCLUDE_DIR AND NNPOOL_CPUINFO_LIBRARY)
    add_library(nnpool_cpuinfo UNKNOWN IMPORTED GLOBAL)
    set_target_properties(nnpool_cpuinfo PROPERTIES IMPORTED_LOCATION "${NNPOOL_CPUINFO_LIBRARY}"
                                                    INTERFACE_INCLUDE_DIRECTORIES "${NNPOOL_CPUINFO_INCLUDE_DIR}")
    set(${result} nnpool_cpuinfo PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the lists of kernels that NNPOOL_OPS needs. Averages and sums share one.
function(nnpool_wanted_lists result)
  set(lists "")
  foreach(operation IN LISTS NNPOOL_OPS)
    if(operation MATCHES "^(max|min|indices|sum|float_output|mask)$")
      string(TOUPPER ${operation} list)
    elseif(operation STREQUAL "average")
      set(list SUM)
    elseif(operation STREQUAL "lp")
      set(list NORM)
    else()
      message(FATAL_ERROR "NNPOOL_OPS holds '${operation}'; it takes max, min, indices, average, sum, lp, "
                          "float_output and mask.")
    endif()
    list(APPEND lists ${list})
  endforeach()
  if("INDICES" IN_LIST lists AND NOT "MAX" IN_LIST lists AND NOT "MIN" IN_LIST lists)
    message(FATAL_ERROR "NNPOOL_OPS holds indices, which need max or min too.")
  endif()
  set(${result} ${lists} PARENT_SCOPE)
endfunction()

# Sets `result` to the macros that leave out every list of kernels but those that follow.
function(nnpool_macros_to_keep_only result)
  set(others MAX MIN INDICES SUM NORM FLOAT_OUTPUT MASK)
  list(REMOVE_ITEM others ${ARGN} "")
  list(TRANSFORM others PREPEND NNPOOL_WITHOUT_)
  set(${result} ${others} PARENT_SCOPE)
endfunction()

# Adds one static library to nnpool::dispatch. Unity builds and link-time optimisation are off because they could move
# code from one instruction set's object into another's.
function(nnpool_add_dispatch_library name)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF
                                           CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # Bare metal has no shared libraries, and its linker scripts have no place for a global offset table.
  if(NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  target_link_libraries(${name} PRIVATE nnpool::nnpool)
  target_compile_definitions(${name} PRIVATE NNPOOL_DISPATCH)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    target_compile_definitions(${name} PRIVATE NNPOOL_DEBUG_BUILD)
  else()
    target_compile_definitions(${name} PRIVATE $<$<CONFIG:Debug>:NNPOOL_DEBUG_BUILD>)
  endif()
  target_compile_options(${name} PRIVATE ${NNPOOL_KERNEL_OPTIMIZATION} -ffp-contract=off -fno-fast-math -fno-lto
                                         -fno-exceptions)
  target_link_libraries(nnpool::dispatch INTERFACE ${name})
endfunction()

# Writes the source file of one object, and appends it to the caller's `sources`. The object holds the parts that
# `part` lists, with those of the lists that follow which NNPOOL_OPS wants. `share` is core, or rest for what plans use
# beside the core, or a name of its own.
function(nnpool_add_object isa part share)
  nnpool_wanted_lists(wanted)
  set(lists "")
  foreach(list IN LISTS ARGN)
    if(list IN_LIST wanted)
      list(APPEND lists ${list})
    endif()
  endforeach()
  if(ARGN AND NOT lists)
    return()
  endif()

  nnpool_macros_to_keep_only(macros ${lists})
  string(TOUPPER "${part}" part_macros)
  list(TRANSFORM part_macros PREPEND NNPOOL_PART_)
  if(share STREQUAL "core")
    set(text "#define NNPOOL_CORE_ONLY 1\n")
    string(JOIN _ name ${isa} ${part} ${lists} core)
  else()
    set(text "#define NNPOOL_WITHOUT_CORE 1\n")
    string(JOIN _ name ${isa} ${part} ${share})
    string(REGEX REPLACE "_rest$" "" name ${name})
  endif()
  foreach(macro IN LISTS part_macros macros)
    string(APPEND text "#define ${macro} 1\n")
  endforeach()
  if(isa STREQUAL "scalar")
    string(APPEND text "#include <nnpool/detail/dispatch/scalar.cpp>  // NOLINT\n")
  else()
    # In an Apple universal build, the file is also compiled for the other family, where it is empty.
    get_property(family GLOBAL PROPERTY NNPOOL_FAMILY_${isa})
    string(APPEND text "#define NNPOOL_ISA_SOURCE ${isa}\n#include <nnpool/detail/simd/select.hpp>\n"
                       "#ifdef NNPOOL_${family}\n#include <nnpool/detail/dispatch/isa_source.hpp>\n#endif\n")
  endif()
  string(TOLOWER ${name} name)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/nnpool_dispatch/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "${text}")
  set(sources ${sources} "${source}" PARENT_SCOPE)

  set(options "")
  # Copying loop headers costs 8% in size for about 2% in speed: worth it only on the paths that most programs run.
  if(isa MATCHES "scalar|sse2" OR part MATCHES "^[a-z]+16$")
    list(APPEND options "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ch>")
    # clang's nearest switch is -Os, which leaves these loops as they are.
    if(NNPOOL_KERNEL_OPTIMIZATION STREQUAL "-O2" AND NOT part STREQUAL "drivers")
      list(APPEND options "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Os>")
    endif()
  endif()
  # In the other objects, the table reaches every function, so a linker could drop none.
  if(part STREQUAL "drivers")
    list(APPEND options -ffunction-sections)
  endif()
  set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS ${options})
endfunction()

# Compiles one instruction set as three objects for each type. A microkernel or a CMSIS-NN call links only the core of
# its operation. Only plans use the rest, and they link all of it, so more objects would only parse xsimd more often.
# Float outputs share most of their loops with the rest. Masks share none, so they have one more object for all types.
function(nnpool_add_instruction_set isa)
  set(sources "")
  foreach(type IN LISTS NNPOOL_TYPES)
    if(type STREQUAL "fixed")
      nnpool_add_object(${isa} fixed rest)
    elseif(type MATCHES "^(f32|f16|bf16|s8|u8|s16)$")
      nnpool_add_object(${isa} ${type} core MAX)
      nnpool_add_object(${isa} ${type} core SUM)
      nnpool_add_object(${isa} ${type} rest MAX MIN INDICES SUM NORM FLOAT_OUTPUT)
    else()
      message(FATAL_ERROR "NNPOOL_TYPES holds '${type}'; it takes f32, f16, bf16, s8, u8, s16 and fixed.")
    endif()
  endforeach()
  set(floats ${NNPOOL_TYPES})
  list(FILTER floats INCLUDE REGEX "^b?f[0-9]")
  if(floats)
    nnpool_add_object(${isa} "${floats}" masked MASK)
  endif()
  if(NOT sources)
    message(FATAL_ERROR "NNPOOL_TYPES and NNPOOL_OPS leave nothing to compile.")
  endif()
  nnpool_add_object(${isa} shared rest)
  if(isa STREQUAL "scalar")
    nnpool_add_object(scalar drivers core)
    nnpool_add_object(scalar drivers rest)
  endif()
  nnpool_add_dispatch_library(nnpool_${isa} ${sources})
  get_property(flags GLOBAL PROPERTY NNPOOL_FLAGS_${isa})
  target_compile_options(nnpool_${isa} PRIVATE ${flags})
  # The kernels are vectorised and unrolled by hand, so more of either only adds code, as does padding.
  target_compile_options(nnpool_${isa} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-vectorize;-fno-thread-jumps;-falign-jumps=1;-falign-functions=1>"
    "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-fno-vectorize;-fno-unroll-loops>")
endfunction()

# Call nnpool_find_instruction_sets first. The public targets are imported, not aliases, so that a consumer's own
# install(EXPORT) may name them.
function(nnpool_define_targets include_directory xsimd_includes)
  if(TARGET nnpool::nnpool)
    return()
  endif()
  nnpool_targets_x86(x86)
  nnpool_wanted_lists(lists)
  nnpool_macros_to_keep_only(left_out ${lists})

  foreach(target nnpool::nnpool nnpool::dispatch nnpool::testing)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE "${include_directory}")
    target_compile_features(${target} INTERFACE cxx_std_17)
    target_compile_definitions(${target} INTERFACE ${left_out})
    if(x86 AND CMAKE_SIZEOF_VOID_P EQUAL 4)
      # The x87 unit keeps extra precision, which would change the rounding conventions' results.
      target_compile_options(${target} INTERFACE -msse2 -mfpmath=sse)
    endif()
  endforeach()
  nnpool_has_scalar_alone(xsimd_is_needless)
  if(NOT xsimd_is_needless)
    target_include_directories(nnpool::nnpool SYSTEM INTERFACE ${xsimd_includes})
  endif()
  target_link_libraries(nnpool::testing INTERFACE $<TARGET_NAME_IF_EXISTS:GTest::gtest>)
  target_compile_definitions(nnpool::dispatch INTERFACE NNPOOL_DISPATCH)

  nnpool_add_dispatch_library(nnpool_detect "${include_directory}/nnpool/detail/dispatch/detect.cpp")
  nnpool_find_cpuinfo(cpuinfo)
  if(cpuinfo)
    target_link_libraries(nnpool_detect PRIVATE ${cpuinfo})
    target_compile_definitions(nnpool_detect PRIVATE NNPOOL_USE_CPUINFO)
  endif()

  get_property(isas GLOBAL PROPERTY NNPOOL_ISAS)
  # A set may leave layers to any that comes before it.
  set(earlier "")
  foreach(isa IN LISTS isas)
    nnpool_add_instruction_set(${isa})
    target_link_libraries(nnpool_${isa} PRIVATE ${earlier})
    list(PREPEND earlier nnpool_${isa})
  endforeach()
endfunction()
