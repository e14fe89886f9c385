# Defines nnpool::nnpool, nnpool::dispatch and nnpool::testing. The top-level list file and the installed package both
# include this, so the dispatch sources are always compiled in the consumer's build, by the consumer's compiler.

option(NNPOOL_USE_CPUINFO "On x86, detect the CPU with cpuinfo where it is found" ON)
set(NNPOOL_TYPES "f32;f16;bf16;s8;u8;s16;fixed" CACHE STRING "The parts that nnpool::dispatch compiles")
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

# Sets `result` to the target's family of CPUs: x86, arm or other.
function(nnpool_cpu_family result)
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  if(processor MATCHES "^(x86|amd64|i[3-6]86)")
    set(${result} x86 PARENT_SCOPE)
  elseif(processor MATCHES "^(arm|aarch64)")
    set(${result} arm PARENT_SCOPE)
  else()
    set(${result} other PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to a target for cpuinfo, or to a false value where it is absent or would not be called.
# find_package(cpuinfo) is no use: on Debian 12 it is a fatal error, even with QUIET.
function(nnpool_find_cpuinfo result)
  set(${result} "" PARENT_SCOPE)
  nnpool_cpu_family(family)
  if(NOT NNPOOL_USE_CPUINFO OR NOT family STREQUAL "x86")
    return()
  endif()
  foreach(target cpuinfo::cpuinfo cpuinfo nnpool_cpuinfo)
    if(TARGET ${target})
      set(${result} ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  find_path(NNPOOL_CPUINFO_INCLUDE_DIR cpuinfo.h)
  find_library(NNPOOL_CPUINFO_LIBRARY cpuinfo)
  if(NNPOOL_CPUINFO_INCLUDE_DIR AND NNPOOL_CPUINFO_LIBRARY)
    add_library(nnpool_cpuinfo UNKNOWN IMPORTED GLOBAL)
    set_target_properties(nnpool_cpuinfo PROPERTIES IMPORTED_LOCATION "${NNPOOL_CPUINFO_LIBRARY}"
                                                    INTERFACE_INCLUDE_DIRECTORIES "${NNPOOL_CPUINFO_INCLUDE_DIR}")
    set(${result} nnpool_cpuinfo PARENT_SCOPE)
  endif()
endfunction()

# Adds one static library to nnpool::dispatch. Unity builds and link-time optimisation are off because they could move
# code from one instruction set's object into another's.
function(nnpool_add_dispatch_library name)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(${name} PRIVATE nnpool::nnpool)
  target_compile_definitions(${name} PRIVATE NNPOOL_DISPATCH)
  target_compile_options(${name} PRIVATE ${NNPOOL_KERNEL_OPTIMIZATION} -ffp-contract=off -fno-fast-math -fno-lto
                                         -fno-exceptions)
  target_link_libraries(nnpool::dispatch INTERFACE ${name})
endfunction()

# Compiles one instruction set with the flags that follow its name, as one object for each of NNPOOL_TYPES, so that a
# program links only the types that it uses.
function(nnpool_add_instruction_set isa)
  set(sources "")
  set(parts ${NNPOOL_TYPES})
  if(isa STREQUAL "scalar")
    list(APPEND parts drivers)
  endif()
  foreach(type IN LISTS parts)
    if(NOT type MATCHES "^(f32|f16|bf16|s8|u8|s16|fixed|drivers)$")
      message(FATAL_ERROR "NNPOOL_TYPES holds '${type}'; it takes f32, f16, bf16, s8, u8, s16 and fixed.")
    endif()
    string(TOUPPER ${type} part)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/nnpool_dispatch/${isa}_${type}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT
         "#define NNPOOL_PART_${part}\n#include <nnpool/detail/dispatch/${isa}.cpp>  // NOLINT\n")
    list(APPEND sources "${source}")
    # Copying loop headers costs 8% in size for about 2% in speed: worth it only on the paths that most programs run.
    if(isa MATCHES "scalar|sse2" OR type MATCHES "16$")
      set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ch>")
      # clang's nearest switch is -Os, which leaves these loops as they are.
      if(NNPOOL_KERNEL_OPTIMIZATION STREQUAL "-O2" AND NOT type STREQUAL "drivers")
        set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Os>")
      endif()
    endif()
  

  endforeach()
  nnpool_add_dispatch_library(nnpool_${isa} ${sources})
  target_compile_options(nnpool_${isa} PRIVATE ${ARGN})
  # The kernels are vectorised and unrolled by hand, so more of either only adds code, as does padding.
  target_compile_options(nnpool_${isa} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-vectorize;-fno-thread-jumps;-falign-jumps=1;-falign-functions=1>"
    "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-fno-vectorize;-fno-unroll-loops>")
  if(NOT isa STREQUAL "scalar")
    target_link_libraries(nnpool_${isa} PRIVATE nnpool_scalar)
  endif()
endfunction()

# The public targets are imported, not aliases, so that a consumer's own install(EXPORT) may name them.
function(nnpool_define_targets include_directory xsimd_includes)
  if(TARGET nnpool::nnpool)
    return()
  endif()
  nnpool_cpu_family(family)

  foreach(target nnpool::nnpool nnpool::dispatch nnpool::testing)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE "${include_directory}")
    target_compile_features(${target} INTERFACE cxx_std_17)
    if(family STREQUAL "x86" AND CMAKE_SIZEOF_VOID_P EQUAL 4)
      # The x87 unit keeps extra precision, which would change the rounding conventions' results.
      target_compile_options(${target} INTERFACE -msse2 -mfpmath=sse)
    endif()
  endforeach()
  target_include_directories(nnpool::nnpool SYSTEM INTERFACE ${xsimd_includes})
  target_link_libraries(nnpool::testing INTERFACE $<TARGET_NAME_IF_EXISTS:GTest::gtest>)
  target_compile_definitions(nnpool::dispatch INTERFACE NNPOOL_DISPATCH)

  nnpool_add_dispatch_library(nnpool_detect "${include_directory}/nnpool/detail/dispatch/detect.cpp")
  nnpool_find_cpuinfo(cpuinfo)
  if(cpuinfo)
    target_link_libraries(nnpool_detect PRIVATE ${cpuinfo})
    target_compile_definitions(nnpool_detect PRIVATE NNPOOL_USE_CPUINFO)
  endif()

  nnpool_add_instruction_set(scalar)
  if(family STREQUAL "x86")
    # -mno-sse3 undoes a parent's -mavx2 or -march=native, which would select another back end.
    nnpool_add_instruction_set(sse2 -msse2 -mno-sse3)
    nnpool_add_instruction_set(avx2 -mavx2 -mfma -mf16c)
  elseif(family STREQUAL "arm")
    nnpool_add_instruction_set(neon $<$<EQUAL:${CMAKE_SIZEOF_VOID_P},4>:-mfpu=neon>)
  endif()
endfunction()
