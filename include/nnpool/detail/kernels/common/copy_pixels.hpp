// Copies pixels between a tensor with gaps and a tile. All sizes and distances here are in bytes.
#pragma once

#include "nnpool/detail/base/numbers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `count` evenly spaced places in a source and in a target.
struct ByteSpacing {
  Offset count, from, to;
};

template <Offset Size>
NNPOOL_INLINE void copy_short_pieces(const char* from, char* to, Offset bytes, const ByteSpacing& pieces) {
  const ByteSpacing spacing = pieces;
  const auto copy_all = [&](Offset each) NNPOOL_ALWAYS_INLINE {
    const auto copy_next = [&]() NNPOOL_ALWAYS_INLINE {
      copy_ends<Size>(to, from, each);
      from += spacing.from;
      to += spacing.to;
    };
    Offset left = spacing.count;
    for (; left >= 4; left -= 4) {
      NNPOOL_UNROLL
      for (int i = 0; i < 4; ++i) copy_next();
    }
    for (; left > 0; --left) copy_next();
  };
  // Given a constant, the two ends are one move.
  bytes == Size ? copy_all(Size) : copy_all(bytes);
}

/// Copies pieces of `bytes` each.
NNPOOL_OUTLINE inline void copy_pieces(const char* from, char* to, Offset bytes, const ByteSpacing& pieces) {
  if (bytes > 128) {
    for (Offset i = 0; i < pieces.count; ++i) copy_elements(to + i * pieces.to, from + i * pieces.from, bytes);
  } else if (bytes > 64) {
    copy_short_pieces<64>(from, to, bytes, pieces);
  } else if (bytes > 32) {
    copy_short_pieces<32>(from, to, bytes, pieces);
  } else if (bytes >= 16) {
    copy_short_pieces<16>(from, to, bytes, pieces);
  } else if (bytes >= 8) {
    copy_short_pieces<8>(from, to, bytes, pieces);
  } else if (bytes >= 4) {
    copy_short_pieces<4>(from, to, bytes, pieces);
  } else if (bytes >= 2) {
    copy_short_pieces<2>(from, to, bytes, pieces);
  } else {
    copy_short_pieces<1>(from, to, bytes, pieces);
  }
}

/// Copies pixels of `bytes` each, as many at a time as follow on without a gap in both places.
NNPOOL_OUTLINE inline void copy_pixels(const char* from, char* to, Offset bytes, ByteSpacing planes, ByteSpacing rows,
                                       ByteSpacing columns) {
  const auto follows_on = [](const ByteSpacing& outer, Offset from_span, Offset to_span) {
    return outer.count == 1 || (outer.from == from_span && outer.to == to_span);
  };
  if (follows_on(columns, bytes, bytes)) {
    bytes *= columns.count;
    columns = rows;
    rows.count = 1;
  }
  if (rows.count == 1 && follows_on(planes, columns.count * columns.from, columns.count * columns.to)) {
    columns.count *= planes.count;
    planes.count = 1;
  }
  for (Offset plane = 0; plane < planes.count; ++plane) {
    for (Offset row = 0; row < rows.count; ++row) {
      copy_pieces(from + plane * planes.from + row * rows.from, to + plane * planes.to + row * rows.to, bytes, columns);
    }
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
