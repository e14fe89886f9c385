// Cuts a channels-first box into the groups of planes and bands of rows that fit the tile of transposed.hpp.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

struct TransposedLoops {
  /// From channels-first planes to channels-last pixels, and back.
  using Transpose = void (*)(const void* from, void* to, Offset cells, Offset plane_step, Offset pixel_step);
  Transpose into_tile, out_of_tile;
  /// The channels-last kernel.
  KernelFunction reduce;
  bool (*suits)(const Problem&);
  Granules (*granules)(const Problem&) noexcept;
  Offset lanes, element_bytes;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_transposing(const Problem& p, const TransposedLoops& kernel);
NNPOOL_DRIVER bool run_transposed(const Problem& p, const Job& job, const TransposedLoops& kernel);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

class TransposedTile {
 public:
  static constexpr Offset tile_bytes = 15360;

  TransposedTile(const Problem& p, const TransposedLoops& kernel)
      : p_(p), kernel_(kernel), side_(16 / kernel.element_bytes) {}

  /// The pixels that `rows` output rows take in the tile at most: their cells, which later make way for a copy of
  /// their outputs, and those outputs.
  std::int64_t pixels_for(Offset rows) const {
    const Axis& y = p_.y;
    const std::int64_t height =
        smaller<std::int64_t>((rows - std::int64_t{1}) * (y.adaptive ? y.kernel : y.stride) + extent_of(y), y.input);
    const std::int64_t outputs = larger<std::int64_t>(std::int64_t{rows} * p_.x.output, side_);
    return larger(height * p_.x.input, outputs) + outputs;
  }

  bool fits(Offset rows, Offset planes) const {
    return pixels_for(rows) <= tile_bytes / (planes * kernel_.element_bytes);
  }

  /// The same windows over one channels-last plane.
  Problem turned(Offset channels) const {
    Problem inner = p_;
    inner.planes = 1;
    inner.channels = channels;
    inner.input_plane_step *= channels;
    inner.output_plane_step *= channels;
    Axis* const axes[] = {&inner.z, &inner.y, &inner.x};
    for (Axis* axis : axes) {
      axis->input_step *= channels;
      axis->output_step *= channels;
    }
    derive_fields(inner);
    return inner;
  }

  bool run(const Job& job) {
    const Box& box = job.box;
    const Offset lanes = kernel_.lanes;
    // The more planes at once, the less the inner kernel's geometry costs.
    Offset group = lanes;
    while (group < 4 * lanes && group + lanes <= length(box.planes) && fits(length(box.y), group + lanes))
      group += lanes;
    group = (even_share(length(box.planes), group) + lanes - 1) & -lanes;
    Offset band = length(box.y);
    while (!fits(band, group)) band = smaller(band - 1, tile_bytes / p_.x.output);
    const Problem inner = turned(group);
    alignas(64) Array<unsigned char, tile_bytes> tile;
    bool nan = false;
    for (Offset planes = length(box.planes); planes > 0; planes -= group) {
      for (Offset rows = length(box.y); rows > 0; rows -= band) {
        nan = reduce(inner, job, next_piece(box.planes, planes, group), next_piece(box.y, rows, band), tile) || nan;
      }
    }
    return nan;
  }

 private:
  bool reduce(const Problem& inner, const Job& job, const Span& planes, const Span& rows, void* tile) const {
    const Offset bytes = kernel_.element_bytes;
    const Offset lanes = kernel_.lanes;
    const Offset group = inner.channels;
    const Axis& y = p_.y;
    const std::int64_t start =
        y.adaptive ? taps_at(y, rows.begin).first : std::int64_t{rows.begin} * y.stride - y.pad_begin;
    const auto top = static_cast<Offset>(larger<std::int64_t>(start, 0));
    const Offset outputs = length(rows) * p_.x.output;
    const Offset padded = larger(outputs, side_);
    const auto room = static_cast<Offset>(pixels_for(length(rows))) - padded;
    const Offset cells = smaller(room, p_.input_plane_step);
    const Offset first = smaller(top * p_.x.input, p_.input_plane_step - cells);
    // A short group takes in planes from outside it, whose outputs are dropped.
    const Offset lead = smaller(larger<Offset>(planes.end - group, 0), p_.planes - group);
    for (Offset i = 0; i < group; i += lanes) {
      kernel_.into_tile(advanced(job.input, (lead + i) * p_.input_plane_step + first, bytes), advanced(tile, i, bytes),
                        cells, p_.input_plane_step, group);
    }
    void* const results = advanced(tile, room * group, bytes);
    const Offset output = rows.begin * p_.x.output;
    const bool nan = kernel_.reduce(inner, {origin(tile, first * group),
                                            origin(results, output * group),
                                            {{0, 1}, {0, 1}, rows, {0, p_.x.output}, {0, group}},
                                            nullptr,
                                            0});
    for (Offset i = 0; i < group; i += lanes) {
      const Span kept = {larger(lead + i, planes.begin), smaller(lead + i + lanes, planes.end)};
      const auto target = [&](Offset plane) {
        return advanced(job.output, plane * p_.output_plane_step + output, bytes);
      };
      if (length(kept) == lanes && outputs == padded) {
        kernel_.out_of_tile(advanced(results, i, bytes), target(kept.begin), outputs, p_.output_plane_step, group);
      } else if (length(kept) > 0) {
        kernel_.out_of_tile(advanced(results, i, bytes), tile, padded, padded, group);
        for (Offset plane = kept.begin; plane < kept.end; ++plane) {
          builtin::copy_bytes(target(plane), advanced(tile, (plane - lead - i) * padded, bytes),
                              static_cast<std::size_t>(outputs * bytes));
        }
      }
    }
    return nan;
  }

  /// Where a plane would start, if `part` were its elements from `skipped` on.
  void* origin(void* part, Offset skipped) const {
    return reinterpret_cast<void*>(
        address_of(static_cast<char*>(part), -skipped * kernel_.element_bytes));  // NOLINT(performance-no-int-to-ptr)
  }

  const Problem& p_;
  const TransposedLoops& kernel_;
  /// The elements in 16 bytes.
  Offset side_;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_transposing(const Problem& p, const TransposedLoops& kernel) {
  constexpr Offset largest_plane = 1 << 14;
  // More would overfill a sum of bytes, and the totals for that would overfill the stack.
  constexpr Offset most_taps = 256;
  if (p.channels != 1 || p.taps > most_taps || p.planes < kernel.lanes || !p.dense_input || !p.dense_output ||
      p.z.input > 1 || p.z.output > 1 || p.input_plane_step * kernel.element_bytes < 16 ||
      larger(p.input_plane_step, p.output_plane_step) > largest_plane || (slides(p.x) && p.x.input > kernel.lanes)) {
    return false;
  }
  // Rows that are made in pairs are never cut into bands.
  const TransposedTile tile(p, kernel);
  return tile.fits(kernel.granules(p).y > 1 ? p.y.output : 1, kernel.lanes) && kernel.suits(tile.turned(kernel.lanes));
}

NNPOOL_DRIVER bool run_transposed(const Problem& p, const Job& job, const TransposedLoops& kernel) {
  return TransposedTile(p, kernel).run(job);
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
