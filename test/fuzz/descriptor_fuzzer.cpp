// The libFuzzer target: any descriptor is refused with a message, or runs right.
#include <cstdlib>
#include <iostream>

#include "support/hostile_call.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string fault = nnpool::testing::try_hostile_call(bytes, size).fault;
  if (fault.empty()) return 0;
  std::cerr << fault << "\n";
  std::abort();
}
