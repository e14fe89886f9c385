// How a layer is tried: on what data, where in memory, and in how many pieces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/testing/guarded_buffer.hpp"
#include "nnpool/testing/test_data.hpp"

namespace nnpool::testing {

struct Placement {
  Guard guard = Guard::after;
  std::size_t margin = 0;  // elements between the tensor and the guard page
};

// The mask of each batch item, for run_masked.
enum class Masking {
  none,    // the call is not masked
  full,    // every cell is kept
  padded,  // the first cells are kept, and sometimes none or all
  holes,   // most cells are kept
  sparse,  // few cells are kept, and often none
};

struct Conditions {
  std::uint64_t seed = 1;
  Data data = Data::mixed;
  Placement input{};
  Placement output{};
  bool indices = false;
  std::int64_t pieces = 0;  // if not 0, the call is repeated in at most this many ranges
  // The layer is clamped at these many 255ths of the range of its finite results. 0 and 255 leave an end as it is.
  int qmin = 0;
  int qmax = 255;
  double relative_error = kPromisedError;
  bool narrow_indices = false;  // any indices are 32 bits wide
  Masking mask = Masking::none;
  // The reference works out one output in this many, at random. The others need only be written, alike by any split.
  std::int64_t checks_one_in = 1;
};

}  // namespace nnpool::testing
