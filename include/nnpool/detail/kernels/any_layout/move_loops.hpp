// The loops of the general kernel that move lanes: they fill in padding, shift, pick a stride, and transpose planes.
#pragma once

#include "nnpool/detail/kernels/any_layout/partials.hpp"
#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

#ifdef NNPOOL_VECTOR_ISA

/// TileLoops::clear.
template <class Tile>
void clear_lanes(char* tile, Offset bytes, Offset lines, Offset pitch) {
  using Lane = typename Tile::Lane;
  for (Offset at = 0; at < bytes; at += simd::vector_bytes) {
    char* to = tile + at;
    NNPOOL_KEEP_ROLLED
    for (Offset left = lines; left != 0; --left, to += pitch) Tile::put(reinterpret_cast<Lane*>(to), Tile::identity());
  }
}

/// TileLoops::trim.
template <class Tile>
void trim_lanes(char* tile, Offset kept, Offset lines, Offset pitch) {
  using Lane = typename Tile::Lane;
  using Register = typename Tile::Register;
  const auto mask = simd::lane_range<Register>(0, kept);
  const auto trimmed = [&](Register lanes, Register identity) { return identity ^ ((lanes ^ identity) & mask); };
  NNPOOL_KEEP_ROLLED
  for (; lines != 0; --lines, tile += pitch) {
    Lane* const line = reinterpret_cast<Lane*>(tile);
    const typename Tile::Acc acc = Tile::load(line);
    if constexpr (Tile::is_pair) {
      Tile::put(line, {trimmed(acc.first, Tile::identity().first), trimmed(acc.second, Tile::identity().second)});
    } else {
      Tile::put(line, trimmed(acc, Tile::identity()));
    }
  }
}

/// TileLoops::shift.
template <class Tile>
void shift_lanes(const Shifts& shifts, Offset bytes, char* to) {
  using Lane = typename Tile::Lane;
  constexpr int width = widest_group / Tile::registers;
  constexpr Offset group = width * simd::vector_bytes;
  const Offset step = shifts.step;
  const bool has_seed = shifts.seed != nullptr;
  const Offset later_taps = shifts.taps - (has_seed ? 0 : 1);
  const char* first = has_seed ? shifts.seed : shifts.from;
  const char* second = has_seed ? shifts.from : shifts.from + step;
  for (const char* const end = to + bytes; to < end; first += group, second += group, to += group) {
    Array<typename Tile::Acc, width> accs;
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) accs[i] = Tile::load(reinterpret_cast<const Lane*>(first) + i * Tile::lanes);
    const char* tap = second;
    NNPOOL_KEEP_ROLLED
    for (Offset left = later_taps; left != 0; --left, tap = as_base(tap + step)) {
      NNPOOL_UNROLL
      for (int i = 0; i < width; ++i) {
        accs[i] = Tile::combine(accs[i], Tile::load(reinterpret_cast<const Lane*>(tap) + i * Tile::lanes));
        if constexpr (!Tile::is_pair) accs[i] = simd::computed_here(accs[i]);
      }
    }
    NNPOOL_UNROLL
    for (int i = 0; i < width; ++i) Tile::put(reinterpret_cast<Lane*>(to) + i * Tile::lanes, accs[i]);
  }
}

/// Stores make(first cell) for each vector of results.
template <class Tile, class Make>
NNPOOL_INLINE void for_each_pick(const Picking& picking, const char* source, char* target, const Make& make) {
  using Lane = typename Tile::Lane;
  const Offset from_step = picking.step * picking.stride;
  for (Offset lines = picking.lines; lines != 0; --lines, source += picking.from_pitch, target += picking.to_pitch) {
    const Lane* from = reinterpret_cast<const Lane*>(source);
    Lane* to = reinterpret_cast<Lane*>(target);
    Offset left = picking.vectors;
    do {
      Tile::put(to, make(from));
      from = as_base(from + from_step);
      to += picking.step;
    } while (--left != 0);
  }
}

/// `Taps` is those of the Picking, or 0 for any number.
template <class Tile, int Taps>
NNPOOL_INLINE void pick_lines(const Picking& picking, const simd::Picker<typename Tile::Register>& pick,
                              const char* source, char* target) {
  using Acc = typename Tile::Acc;
  const Offset shift = picking.shift / Offset{sizeof(typename Tile::Lane)};
  for_each_pick<Tile>(picking, source, target, [&](const typename Tile::Lane* from) NNPOOL_ALWAYS_INLINE {
    Acc acc = Tile::load(from);
    if constexpr (Taps == 0) {
      NNPOOL_KEEP_ROLLED
      for (Offset tap = 1; tap < picking.taps; ++tap) acc = Tile::combine(acc, Tile::load(from + tap * shift));
    } else {
      NNPOOL_UNROLL
      for (int tap = 1; tap < Taps; ++tap) acc = Tile::combine(acc, Tile::load(from + tap * shift));
    }
    if constexpr (Tile::is_pair) {
      return Acc{pick(acc.first), pick(acc.second)};
    } else {
      return pick(acc);
    }
  });
}

/// For a whole vector of results at stride 2. Two loads hold the first two taps of each window side by side.
template <class Tile, int Taps>
NNPOOL_INLINE void pick_pairs(const Picking& picking, const char* source, char* target) {
  using Acc = typename Tile::Acc;
  const auto merge = [](Acc even, Acc odd) NNPOOL_ALWAYS_INLINE { return Tile::combine(even, odd); };
  for_each_pick<Tile>(picking, source, target, [&](const typename Tile::Lane* from) NNPOOL_ALWAYS_INLINE {
    const Acc low = Tile::load(from);
    const Acc high = Tile::load(from + Tile::lanes);
    if constexpr (Taps == 1) return simd::evens(low, high);
    const Acc pairs = simd::merge_pairs(low, high, merge);
    if constexpr (Taps == 2) return pairs;
    return Tile::combine(pairs, simd::evens(Tile::load(from + 2), Tile::load(from + Tile::lanes + 2)));
  });
}

/// TileLoops::pick.
template <class Tile>
void pick_lanes(const Picking& given, const char* source, char* target) {
  const Picking picking = given;
  if constexpr (!Tile::is_pair) {
    if (picking.stride == 2 && picking.step == Tile::lanes) {
      if (picking.taps == 1) return pick_pairs<Tile, 1>(picking, source, target);
      if (picking.taps == 2) return pick_pairs<Tile, 2>(picking, source, target);
      return pick_pairs<Tile, 3>(picking, source, target);
    }
  }
  const simd::Picker<typename Tile::Register> pick(picking.channels, picking.stride,
                                                   picking.stride > 1 ? picking.step : 0);
  if (picking.taps == 1) {
    pick_lines<Tile, 1>(picking, pick, source, target);
  } else if (picking.taps == 2) {
    pick_lines<Tile, 2>(picking, pick, source, target);
  } else if (picking.taps == 3) {
    pick_lines<Tile, 3>(picking, pick, source, target);
  } else {
    pick_lines<Tile, 0>(picking, pick, source, target);
  }
}

/// Transposes squares of `Unit`-byte pieces, 16 bytes of each plane at a time. Each 16 bytes of a vector hold a square
/// of their own, from planes further on. The last 16 bytes of a run overlap those before them.
template <int Unit, bool IntoTile>
void transpose_planes(const Transposition& given, const char* from, char* to) {
  constexpr int side = 16 / Unit;
  const Transposition t = given;
  const Offset source_step = IntoTile ? t.plane_step : t.vector_step;
  const Offset target_step = IntoTile ? t.vector_step : t.plane_step;
  for (Offset row = 0; row < t.rows; ++row) {
    NNPOOL_KEEP_ROLLED
    for (Offset next = 0; next < t.bytes; next += 16) {
      const Offset byte = smaller(next, t.bytes - 16);
      const Offset in_plane = row * t.row_step + byte;
      const Offset in_tile =
          row * t.staged_row_step + static_cast<Offset>(static_cast<std::size_t>(byte) / Unit) * t.vector_step;
      const char* source = from + (IntoTile ? in_plane : in_tile);
      char* target = to + (IntoTile ? in_tile : in_plane);
      Array<simd::U8, side> square;
      NNPOOL_UNROLL
      for (int i = 0; i < side; ++i) {
        if (i > 0) source = as_base(source + source_step);
        square[i] = simd::load_blocks(source, IntoTile ? t.block_step : 16);
      }
      simd::transpose_blocks<Unit>(square);
      NNPOOL_UNROLL
      for (int i = 0; i < side; ++i) {
        if (i > 0) target = as_base(target + target_step);
        simd::store_blocks(target, IntoTile ? 16 : t.block_step, square[i]);
      }
    }
  }
}

/// A unit is never smaller than an element.
template <int Unit, int ElementBytes>
constexpr TransposeLoops transposes_of() {
  if constexpr (Unit < ElementBytes) {
    return {};
  } else {
    return {transpose_planes<Unit, true>, transpose_planes<Unit, false>};
  }
}

template <int ElementBytes>
inline constexpr Array<TransposeLoops, transposed_units> transpose_loops = {
    transposes_of<1, ElementBytes>(), transposes_of<2, ElementBytes>(), transposes_of<4, ElementBytes>(),
    transposes_of<8, ElementBytes>(), transposes_of<16, ElementBytes>()};

#endif

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
