// Copies pixels between a tensor with gaps and a tile. All sizes and distances here are in bytes.
#pragma once

#include <cstddef>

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

/// Whether each place of `outer` starts where the places of `inner` end, in the source and in the target.
NNPOOL_INLINE bool continues(const ByteSpacing& outer, const ByteSpacing& inner) {
  return outer.from == inner.count * inner.from && outer.to == inner.count * inner.to;
}

/// Copies pixels of `bytes` each, along up to four axes, of which the innermost comes last. Axes that follow on in both
/// places are joined, which makes the pieces and the loops long.
NNPOOL_OUTLINE inline void copy_pixels(const char* from, char* to, Offset bytes, const ByteSpacing* axes,
                                       std::size_t rank) {
  ByteSpacing loops[4] = {one_piece, one_piece, one_piece, one_piece};
  int used = 0;
  while (rank > 0) {
    const ByteSpacing& axis = axes[--rank];
    if (axis.count == 1) continue;
    if (used == 0 && continues(axis, {1, bytes, bytes})) {
      bytes *= axis.count;
    } else if (used > 0 && continues(axis, loops[used - 1])) {
      loops[used - 1].count *= axis.count;
    } else {
      loops[used++] = axis;
    }
  }
  for (Offset block = 0; block < loops[3].count; ++block, from += loops[3].from, to += loops[3].to) {
    for (Offset i = 0; i < loops[2].count; ++i)
      copy_pieces(from + i * loops[2].from, to + i * loops[2].to, bytes, loops[0], loops[1]);
  }
}

template <std::size_t Rank>
NNPOOL_INLINE void copy_pixels(const char* from, char* to, Offset bytes, const ByteSpacing (&axes)[Rank]) {
  static_assert(Rank <= 4);
  copy_pixels(from, to, bytes, axes, Rank);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
