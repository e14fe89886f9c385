// Start-up for qemu's Cortex-M boards. Output and exit go through semihosting, where a breakpoint calls the emulator.
#include "board.hpp"

#include <cstdint>

// board.ld defines these.
extern "C" std::uint32_t data_in_flash[], data_begin[], data_end[], bss_begin[], bss_end[];

namespace {

enum class Request : std::uint32_t { write_text = 0x04, exit_with_status = 0x20 };

void call_emulator(Request request, const void* argument) {
  __asm__ volatile("mov r0, %0\n\tmov r1, %1\n\tbkpt 0xAB" : : "r"(request), "r"(argument) : "r0", "r1", "memory");
}

void stop(int status) {
  constexpr std::uint32_t program_ended = 0x20026;
  const std::uint32_t reason[] = {program_ended, static_cast<std::uint32_t>(status)};
  call_emulator(Request::exit_with_status, reason);
}

void on_fault() {
  print("the core faulted\n");
  stop(2);
}

}  // namespace

void print(const char* text) { call_emulator(Request::write_text, text); }

void print(long long number) {
  if (number < 0) print("-");
  const long long tens = number / 10, units = number % 10;
  if (tens != 0) print(tens < 0 ? -tens : tens);
  const char digit[] = {static_cast<char>('0' + (units < 0 ? -units : units)), '\0'};
  print(digit);
}

extern "C" void on_reset() {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  // The floating-point unit and Helium are coprocessors 10 and 11, and are off at reset.
  auto* const coprocessor_access = reinterpret_cast<volatile std::uint32_t*>(0xE000ED88);
  *coprocessor_access = *coprocessor_access | 0xFU << 20;
  __asm__ volatile("dsb\n\tisb" : : : "memory");
#endif
  const std::uint32_t* from = data_in_flash;
  for (volatile std::uint32_t* to = data_begin; to != data_end; ++to) *to = *from++;
  for (volatile std::uint32_t* to = bss_begin; to != bss_end; ++to) *to = 0;
  stop(run());
}

// These handle reset, the non-maskable interrupt, and the hard fault to which every other fault escalates.
__attribute__((section(".handlers"), used)) void (*const handlers[])() = {on_reset, on_fault, on_fault};
