# Debian's gcc-arm-none-eabi, with programs run by qemu-system-arm. -DNNPOOL_CORE is m0, m4 (the default) or m55.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
# Nothing links without a board's start-up code.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(NNPOOL_CORE m4 CACHE STRING "The Cortex-M core: m0, m4 or m55")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES NNPOOL_CORE)
if(NNPOOL_CORE STREQUAL "m0")
  set(core_flags "-mcpu=cortex-m0 -mfloat-abi=soft")
  # The micro:bit gets as much memory as the other two boards.
  set(board microbit -global nrf51-soc.flash-size=524288 -global nrf51-soc.sram-size=524288)
elseif(NNPOOL_CORE STREQUAL "m4")
  set(core_flags "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16")
  set(board mps2-an386)
elseif(NNPOOL_CORE STREQUAL "m55")
  set(core_flags "-mcpu=cortex-m55 -mfloat-abi=hard")
  set(board mps3-an547)
else()
  message(FATAL_ERROR "NNPOOL_CORE is '${NNPOOL_CORE}'; it takes m0, m4 or m55.")
endif()

set(CMAKE_C_FLAGS_INIT "-mthumb ${core_flags} -ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-rtti")
# nnpool needs libstdc++'s headers, and not its library.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-nodefaultlibs -Wl,--gc-sections")
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT "-Wl,--start-group -lm -lc -lnosys -lgcc -Wl,--end-group")

# -icount advances the clock by the same time for every instruction, so that a timer counts instructions.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -machine ${board} -display none -serial none -monitor none -nic none
                                  -semihosting -icount shift=7 -kernel)
