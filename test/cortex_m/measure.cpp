#include "measure.hpp"

namespace {

/// The core's timer has 24 bits, and counts down.
struct SysTick {
  std::uint32_t control, reload, value;
};
constexpr std::uint32_t tick_mask = 0xFFFFFF;

volatile SysTick& timer() { return *reinterpret_cast<volatile SysTick*>(0xE000E010); }

constexpr std::uint32_t calibration_instructions = 1'000'000;

/// Starts the timer, and gives the ticks of a loop whose instructions are known. Each board has its own clock rate.
std::uint32_t calibrate() {
  constexpr std::uint32_t enabled_on_core_clock = 5;
  timer().reload = tick_mask;
  timer().value = 0;
  timer().control = enabled_on_core_clock;
  std::uint32_t turns = calibration_instructions / 2;
  const std::uint32_t before = timer().value;
  __asm__ volatile(".syntax unified\n1:\tsubs %0, #1\n\tbne 1b" : "+l"(turns) : : "cc");
  return (before - timer().value) & tick_mask;
}

}  // namespace

Cost measure(void (*work)(void*), void* data, std::uint32_t most_stack) {
  static std::uint32_t calibration_ticks = 0;
  if (calibration_ticks == 0) calibration_ticks = calibrate();

  // The free stack is filled with a mark, and the deepest word that has lost it shows how far the work went.
  constexpr std::uint32_t mark = 0x5AC3A53C;
  volatile std::uint32_t* top = nullptr;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  volatile std::uint32_t* deepest = top - most_stack / 4;
  for (volatile std::uint32_t* word = deepest; word != top; ++word) *word = mark;

  const std::uint32_t before = timer().value;
  work(data);
  const std::uint64_t ticks = (before - timer().value) & tick_mask;

  while (deepest != top && *deepest == mark) ++deepest;
  return {static_cast<std::uint32_t>((ticks * calibration_instructions + calibration_ticks / 2) / calibration_ticks),
          static_cast<std::uint32_t>(top - deepest) * 4};
}
