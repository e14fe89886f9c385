# Which instruction sets the compiler's target has, and the flags of each. CMAKE_SYSTEM_PROCESSOR is no guide: it is
# empty in many cross builds, x86 under Emscripten, and arm for a Cortex-M. So the compiler's own macros decide.

# Sets `result` to whether simd/select.hpp defines NNPOOL_<family> under this directory's flags.
function(nnpool_compiler_targets result family include_directory)
  set(work "${CMAKE_CURRENT_BINARY_DIR}/nnpool_dispatch/${family}")
  file(CONFIGURE OUTPUT "${work}/probe.cpp" @ONLY CONTENT
       "#include \"@include_directory@/nnpool/detail/simd/select.hpp\"\n#ifndef NNPOOL_@family@\n#error\n#endif\n")
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^(-m|--target=)")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(nnpool_probe_compiles "${work}" "${work}/probe.cpp" COMPILE_DEFINITIONS ${options})
  set(${result} ${nnpool_probe_compiles} PARENT_SCOPE)
  unset(nnpool_probe_compiles CACHE)
endfunction()

# Appends `isa` to NNPOOL_ISAS if the compiler targets its family, and sets NNPOOL_FAMILY_<isa> and NNPOOL_FLAGS_<isa>.
# All three are global properties. An Apple universal build has several targets, and gives each only its own flags.
function(nnpool_instruction_set isa family)
  set(found FALSE)
  set(flags "")
  list(LENGTH CMAKE_OSX_ARCHITECTURES architecture_count)
  if(APPLE AND architecture_count GREATER 1)
    foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
      set(CMAKE_TRY_COMPILE_OSX_ARCHITECTURES ${architecture})
      nnpool_compiler_targets(matches ${family} "${include_directory}")
      if(matches)
        set(found TRUE)
        list(TRANSFORM ARGN PREPEND "SHELL:-Xarch_${architecture} " OUTPUT_VARIABLE own_flags)
        list(APPEND flags ${own_flags})
      endif()
    endforeach()
  else()
    nnpool_compiler_targets(found ${family} "${include_directory}")
    set(flags ${ARGN})
  endif()
  if(found)
    set_property(GLOBAL APPEND PROPERTY NNPOOL_ISAS ${isa})
    set_property(GLOBAL PROPERTY NNPOOL_FAMILY_${isa} ${family})
    set_property(GLOBAL PROPERTY NNPOOL_FLAGS_${isa} ${flags})
  endif()
endfunction()

# Has one line for each vector row of the table in nnpool/isa.hpp.
function(nnpool_find_instruction_sets include_directory)
  set_property(GLOBAL PROPERTY NNPOOL_ISAS scalar)
  set(armv7_flags "")
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(armv7_flags -mfpu=neon)
  endif()
  # -mno-sse3 undoes a parent's -mavx2 or -march=native.
  nnpool_instruction_set(sse2 X86 -msse2 -mno-sse3)
  nnpool_instruction_set(avx2 X86 -mavx2 -mfma -mf16c)
  nnpool_instruction_set(neon ARM ${armv7_flags})
endfunction()

function(nnpool_targets_x86 result)
  get_property(family GLOBAL PROPERTY NNPOOL_FAMILY_sse2)
  set(${result} "${family}" PARENT_SCOPE)
endfunction()

function(nnpool_has_scalar_alone result)
  get_property(isas GLOBAL PROPERTY NNPOOL_ISAS)
  string(COMPARE EQUAL "${isas}" scalar alone)
  set(${result} ${alone} PARENT_SCOPE)
endfunction()
