// The calls that need no descriptor: the version, the instruction sets and the 16-bit floats.
#include <nnpool/nnpool.h>

#include <iterator>
#include <nnpool/float16.hpp>
#include <nnpool/isa.hpp>

#include "values.hpp"

using namespace nnpool;
using namespace nnpool::c;

const char* nnpool_version(void) {
  return NNPOOL_QUOTE(NNPOOL_VERSION_MAJOR) "." NNPOOL_QUOTE(NNPOOL_VERSION_MINOR) "." NNPOOL_QUOTE(
      NNPOOL_VERSION_PATCH);
}

nnpool_isa nnpool_best_isa(void) { return static_cast<nnpool_isa>(best_isa()); }
int nnpool_isa_available(nnpool_isa isa) { return isa_available(isa_from_c(isa)) ? 1 : 0; }
int nnpool_isa_count(void) { return static_cast<int>(std::size(all_isas)); }
const char* nnpool_isa_name(nnpool_isa isa) { return isa_name(isa_from_c(isa)); }

uint16_t nnpool_f16_from_float(float value) { return float16(value).bits; }
float nnpool_f16_to_float(uint16_t bits) { return static_cast<float>(float16::from_bits(bits)); }
uint16_t nnpool_bf16_from_float(float value) { return bfloat16(value).bits; }
float nnpool_bf16_to_float(uint16_t bits) { return static_cast<float>(bfloat16::from_bits(bits)); }
