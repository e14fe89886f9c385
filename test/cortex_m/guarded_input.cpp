#include "guarded_input.hpp"

#include <cstdint>

namespace {

constexpr std::uint32_t ram_begin = 0x20000000, ram_end = ram_begin + 512 * 1024;

/// The M4's board answers reads on both sides of that RAM, so its memory protection unit has to forbid them. On the
/// other boards, nothing is there.
void forbid_neighbours() {
#if __ARM_ARCH == 7
  struct Unit {
    std::uint32_t type, control, region, base, attributes;
  };
  auto& unit = *reinterpret_cast<volatile Unit*>(0xE000ED90);
  constexpr std::uint32_t no_access_to_64_kb = 15U << 1 | 1U, enabled_over_default_map = 5;
  constexpr std::uint32_t bases[] = {ram_begin - 64 * 1024, ram_end};
  if (unit.control == enabled_over_default_map) return;
  for (std::uint32_t region = 0; region < 2; ++region) {
    unit.region = region;
    unit.base = bases[region];
    unit.attributes = no_access_to_64_kb;
  }
  unit.control = enabled_over_default_map;
  __asm__ volatile("dsb\n\tisb" : : : "memory");
#endif
}

}  // namespace

void* guarded_bytes(Guard guard, std::size_t count) {
  forbid_neighbours();
  const std::uintptr_t address = guard == Guard::before ? ram_begin : ram_end - count;
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}
