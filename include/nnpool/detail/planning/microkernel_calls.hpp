// Runs a microkernel's tile with the channel count and strides of one call.
//
// Kernels take a whole Problem, steps and all, and which kernel is best depends on the channels. A tile that has been
// told of its calls holds that Problem and its kernels ready, so such a call is a comparison and a jump. Any other call
// makes a Problem on its stack, and searches only the part of the list that the tile's window leaves open.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/planning/execute.hpp"
#include "nnpool/isa.hpp"

namespace nnpool::detail {

/// The arguments of a call, other than its pointers. `input_stride` parts the planes of a channels-first tile, and the
/// pixels of a channels-last one. The last two matter only in channels-last.
struct TileCall {
  std::size_t channels, input_stride, input_row_stride, output_stride;
};

struct Tile {
  /// The channels and the steps are those of `expected`, if that has any channels.
  Problem problem;
  TileCall expected;
  /// For each instruction set, this is the place in its list of the expected call's kernel, counted from 1. It is 0 for
  /// a set that the file which made the tile did not have.
  std::uint8_t expected_kernel[isa_count];
  /// For each instruction set, any other call skips this many entries of its list.
  std::uint8_t skipped_kernels[isa_count];
};

/// Gives the kernels of a tile's type and operation on an instruction set, or null if there are none.
using TableFinder = const KernelTable* (*)(Isa) noexcept;

inline namespace NNPOOL_FLAGS {

/// Gives the problem the channels and strides of a call that has some channels. The axes that the call has no stride
/// for are packed tight.
NNPOOL_INLINE void bind_call(Problem& p, Layout layout, const TileCall& call) noexcept {
  const bool last = layout == Layout::channels_last;
  p.planes = last ? 1 : static_cast<Offset>(call.channels);
  p.channels = last ? static_cast<Offset>(call.channels) : 1;
  p.x.input_step = last ? static_cast<Offset>(call.input_stride) : 1;
  p.x.output_step = last ? static_cast<Offset>(call.output_stride) : 1;
  p.y.input_step = p.y.input > 1 ? static_cast<Offset>(call.input_row_stride) : p.x.input * p.x.input_step;
  p.z.input_step = p.y.input * p.y.input_step;
  p.input_plane_step = last ? p.z.input_step : static_cast<Offset>(call.input_stride);
  p.y.output_step = p.z.output_step = p.output_plane_step = p.x.output * p.x.output_step;
  derive_steps(p);
}

/// Places run on from a table into its narrower ones.
inline std::uint8_t place_of_kernel(const Problem& problem, const KernelTable& table) noexcept {
  const KernelTable* holder = &table;
  const Kernel& kernel = select_kernel(problem, holder);
  auto place = static_cast<std::size_t>(&kernel - holder->kernels);
  for (const KernelTable* wider = &table; wider != holder; wider = &wider->narrower()) place += wider->count;
  return static_cast<std::uint8_t>(place);
}

/// Most entries at the head of a list are for other windows than the tile's. This finds how many refuse it at a small,
/// a middling and a large count of channels alike. Skipping them is always safe, since the last entries of a scalar
/// table take any shape.
inline void rule_out_kernels(Tile& tile, Layout layout, TableFinder find) noexcept {
  const auto width = static_cast<std::size_t>(tile.problem.x.input);
  const auto pixels =
      static_cast<std::size_t>(larger(tile.problem.y.input * tile.problem.x.input, tile.problem.x.output));
  constexpr std::size_t probes[] = {16, 64, 256};
  // So large a tile gains nothing from a shorter search, and its steps could overflow.
  if (pixels > std::size_t{1} << 16) return;
  for (const std::size_t channels : probes) {
    bind_call(tile.problem, layout,
              {channels, layout == Layout::channels_last ? channels : width, width * channels, channels});
    for (std::size_t row = 0; row < isa_count; ++row) {
      const KernelTable* const table = find(all_isas[row]);
      if (table == nullptr) continue;
      const std::uint8_t place = place_of_kernel(tile.problem, *table);
      tile.skipped_kernels[row] = channels == probes[0] ? place : smaller(tile.skipped_kernels[row], place);
    }
  }
}

inline void expect_call(Tile& tile, Layout layout, const TileCall& call, TableFinder find) noexcept {
  // A default parameter object has no window, and a call without channels needs no kernel.
  if (call.channels == 0 || tile.problem.taps == 0) return;
  tile.expected = call;
  bind_call(tile.problem, layout, call);
  for (std::size_t row = 0; row < isa_count; ++row) {
    const KernelTable* const table = find(all_isas[row]);
    tile.expected_kernel[row] =
        table == nullptr ? 0 : static_cast<std::uint8_t>(place_of_kernel(tile.problem, *table) + 1);
  }
}

/// g++ copies a struct of this size with `rep movs`, which on some CPUs takes longer than a small row does.
NNPOOL_INLINE void copy_in_pieces(const Problem& from, Problem& to) noexcept {
  constexpr std::size_t piece = 64;
  NNPOOL_UNROLL
  for (std::size_t at = 0; at < sizeof from; at += piece) {
    builtin::copy_bytes(reinterpret_cast<char*>(&to) + at, reinterpret_cast<const char*>(&from) + at,
                        smaller(piece, sizeof from - at));
  }
}

/// This is out of line, so that an expected call does not pay for its frame.
template <Layout layout>
NNPOOL_OUTLINE void run_unexpected_call(const Tile& tile, const KernelTable& table, std::size_t skipped,
                                        const TileCall& call, const void* input, void* output) noexcept {
  Problem p;
  copy_in_pieces(tile.problem, p);
  bind_call(p, layout, call);
  const KernelTable* holder = &table;
  const Kernel& kernel = select_kernel(p, holder, skipped);
  run_job(*holder, kernel, p, {input, output, whole_box(p), nullptr, 0});
}

/// `table` is that of `isa`.
template <Layout layout>
NNPOOL_INLINE void run_tile(const Tile& tile, Isa isa, const KernelTable& table, const TileCall& call,
                            const void* input, void* output) noexcept {
  if (call.channels == 0) return;
  const auto row = static_cast<std::size_t>(isa);
  const TileCall& expected = tile.expected;
  if (tile.expected_kernel[row] != 0 && call.channels == expected.channels &&
      call.input_stride == expected.input_stride && call.input_row_stride == expected.input_row_stride &&
      call.output_stride == expected.output_stride) {
    const KernelTable* holder = &table;
    std::size_t place = tile.expected_kernel[row] - std::size_t{1};
    for (; NNPOOL_RARELY(place >= holder->count); holder = &holder->narrower()) place -= holder->count;
    run_job(*holder, holder->kernels[place], tile.problem, {input, output, whole_box(tile.problem), nullptr, 0});
  } else {
    run_unexpected_call<layout>(tile, table, tile.skipped_kernels[row], call, input, output);
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
