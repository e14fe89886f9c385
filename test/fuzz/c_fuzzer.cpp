// The libFuzzer target for the C interface: any nnpool_descriptor is refused with a message, or runs right.
#include <cstdlib>
#include <iostream>

#include "c/c_types.hpp"
#include "support/hostile_call.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace nnpool::testing;
  const std::string fault = try_hostile_call(bytes, size, c_types()).fault + try_damaged_descriptor(bytes, size);
  if (fault.empty()) return 0;
  std::cerr << fault << "\n";
  std::abort();
}
