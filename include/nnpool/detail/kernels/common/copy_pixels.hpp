// Copies pixels between a tensor with gaps and a tile. All sizes and distances here are in bytes.
#pragma once

#include "nnpool/detail/base/numbers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `count` evenly spaced places in a source and in a target.
struct ByteSpacing {
  Offset count, from, to;
};

inline constexpr ByteSpacing one_piece = {1, 0, 0};

template <Offset Size>
NNPOOL_INLINE void copy_short_pieces(const char* source, char* target, Offset bytes, ByteSpacing pieces,
                                     ByteSpacing runs) {
  const auto copy_all = [&](Offset each) NNPOOL_ALWAYS_INLINE {
    for (; runs.count > 0; --runs.count, source += runs.from, target += runs.to) {
      const char* from = source;
      char* to = target;
      const auto copy_next = [&]() NNPOOL_ALWAYS_INLINE {
        copy_ends<Size>(to, from, each);
        from += pieces.from;
        to += pieces.to;
      };
      if (pieces.count % 2 != 0) copy_next();
      for (Offset pairs = pieces.count / 2; pairs > 0; --pairs) {
        copy_next();
        copy_next();
      }
    }
  };
  // Given a constant, the two ends are one move.
  bytes == Size ? copy_all(Size) : copy_all(bytes);
}

/// Copies pieces of `bytes` each, at each of `runs`.
NNPOOL_OUTLINE inline void copy_pieces(const char* from, char* to, Offset bytes, const ByteSpacing& pieces,
                                       const ByteSpacing& runs = one_piece) {
  if (bytes > 128) {
    for (Offset run = 0; run < runs.count; ++run, from += runs.from, to += runs.to) {
      for (Offset i = 0; i < pieces.count; ++i) copy_elements(to + i * pieces.to, from + i * pieces.from, bytes);
    }
  } else if (bytes > 64) {
    copy_short_pieces<64>(from, to, bytes, pieces, runs);
  } else if (bytes > 32) {
    copy_short_pieces<32>(from, to, bytes, pieces, runs);
  } else if (bytes >= 16) {
    copy_short_pieces<16>(from, to, bytes, pieces, runs);
  } else if (bytes >= 8) {
    copy_short_pieces<8>(from, to, bytes, pieces, runs);
  } else if (bytes >= 4) {
    copy_short_pieces<4>(from, to, bytes, pieces, runs);
  } else if (bytes >= 2) {
    copy_short_pieces<2>(from, to, bytes, pieces, runs);
  } else {
    copy_short_pieces<1>(from, to, bytes, pieces, runs);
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
    rows = one_piece;
  }
  if (follows_on(rows, columns.count * columns.from, columns.count * columns.to)) {
    columns.count *= rows.count;
    rows = planes;
    planes = one_piece;
    if (follows_on(rows, columns.count * columns.from, columns.count * columns.to)) {
      columns.count *= rows.count;
      rows = one_piece;
    }
  }
  for (Offset plane = 0; plane < planes.count; ++plane)
    copy_pieces(from + plane * planes.from, to + plane * planes.to, bytes, columns, rows);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
