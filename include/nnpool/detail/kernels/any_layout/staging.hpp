// Moves cells between a tensor and the general kernel's tile, where the passes cannot read or write them in place.
// All sizes and distances here are in bytes.
#pragma once

#include "nnpool/detail/kernels/any_layout/tiling.hpp"
#include "nnpool/detail/kernels/common/copy_pixels.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The same rows of one slice, in each of several planes.
struct PlaneRows {
  Offset bytes, rows, row_step;
  Span planes;
  Offset plane_step;
  /// Whether the 16 bytes from the start of every row may be read, however short the row is.
  bool may_read_on = false;
};

/// Transposes planes into the lanes of a staged tile, and back. A staged pixel holds each of its units for every plane
/// in turn, so that to the passes it is one pixel with that many times the channels.
class PlaneTransposer {
 public:
  PlaneTransposer(const GeneralLoops& loops, const Units& units)
      : unit_(units.bytes),
        shift_(builtin::lowest_bit(static_cast<std::uint32_t>(unit_))),
        group_(units.group),
        loops_(loops.transposes[shift_]) {}

  /// `width` is the planes that a staged unit has room for.
  NNPOOL_INLINE void stage(const char* tensor, const PlaneRows& rows, Offset width, char* tile) const {
    move<true>(tensor, rows, width, tile);
  }
  NNPOOL_INLINE void unstage(const char* tile, const PlaneRows& rows, Offset width, char* tensor) const {
    move<false>(tile, rows, width, tensor);
  }

 private:
  /// The planes that 16 bytes of a vector hold.
  Offset side() const { return 16 >> shift_; }

  template <bool In>
  NNPOOL_OUTLINE void move(const char* from, const PlaneRows& rows, Offset width, char* to) const {
    const bool is_one_run = rows.row_step == rows.bytes;
    const Offset vector_step = width * unit_;
    const Offset run = is_one_run ? rows.rows * rows.bytes : rows.bytes;
    const Offset planes = smaller(length(rows.planes), group_);
    const Transposition t = {rows.may_read_on && planes == group_ ? larger<Offset>(run, 16) : run,
                             rows.plane_step,
                             vector_step,
                             side() * rows.plane_step,
                             is_one_run ? 1 : rows.rows,
                             rows.row_step,
                             (rows.bytes >> shift_) * vector_step};
    for (Offset done = 0; done < length(rows.planes); done += group_) {
      // The last group overlaps the one before it in the tensor, but not in the tile.
      const Offset in_tensor = smaller(rows.planes.begin + done, rows.planes.end - planes) * rows.plane_step;
      const char* const source = from + (In ? in_tensor : done * unit_);
      char* const target = to + (In ? done * unit_ : in_tensor);
      if (run == unit_ && t.rows == 1 && t.plane_step == unit_ && planes == group_) {
        // Planes of one unit already lie as a vector holds them.
        copy_elements(target, source, group_ * unit_);
      } else if (!In && planes == group_ && t.rows == 1 && t.bytes < 16 && t.bytes == t.plane_step) {
        unstage_tiny_planes(t, source, target);
      } else if (planes < group_ || t.bytes < 16) {
        move_through_copy<In>(t, planes, source, target);
      } else {
        (In ? loops_.into_tile : loops_.out_of_tile)(t, source, target);
      }
    }
  }

  /// For whole planes of under 16 bytes. In the copy, each store runs on into the next plane, which is stored after it.
  NNPOOL_OUTLINE void unstage_tiny_planes(const Transposition& t, const char* from, char* to) const {
    constexpr Offset block_bytes = 16 * 16;
    Array<char, widest_vector_bytes / 16 * block_bytes> copy;
    loops_.out_of_tile({16, t.bytes, t.vector_step, block_bytes, 1, 0, 0}, from, copy);
    const Offset bytes = side() * t.bytes;
    copy_pieces(copy, to, bytes, {(group_ << shift_) / 16, block_bytes, bytes});
  }

  /// For fewer planes or shorter runs than a transposition takes. It may touch 15 units past a run in the tile.
  template <bool In>
  NNPOOL_OUTLINE void move_through_copy(const Transposition& t, Offset planes, const char* from, char* to) const {
    alignas(widest_vector_bytes) Array<char, plane_copy_bytes> copy;
    // The bytes of each plane that go through the copy at a time.
    const Offset piece_bytes = group_ <= plane_copy_bytes / 32 ? 32 : 16;
    if (In) builtin::fill_bytes(copy, 0, static_cast<std::size_t>(group_ * piece_bytes));
    // Short rows follow on in the tile, so several share a piece.
    const Offset most_rows = larger<Offset>(piece_bytes / t.bytes, 1);
    for (Offset row = 0, rows = 0; row < t.rows; row += rows) {
      rows = smaller(most_rows, t.rows - row);
      for (Offset at = 0; at < t.bytes; at += piece_bytes) {
        const Offset bytes = smaller(piece_bytes, t.bytes - at);
        const Transposition piece = {
            larger<Offset>(rows * bytes, 16), piece_bytes, t.vector_step, side() * piece_bytes, 1, 0, 0};
        const Offset in_tile = row * t.staged_row_step + (at >> shift_) * t.vector_step;
        if constexpr (!In) loops_.out_of_tile(piece, from + in_tile, copy);
        const Offset in_tensor = row * t.row_step + at;
        if constexpr (In) {
          copy_pieces(from + in_tensor, copy, bytes, {planes, t.plane_step, piece_bytes}, {rows, t.row_step, bytes});
        } else {
          copy_pieces(copy, to + in_tensor, bytes, {planes, piece_bytes, t.plane_step}, {rows, bytes, t.row_step});
        }
        if constexpr (In) loops_.into_tile(piece, copy, to + in_tile);
      }
    }
  }

  Offset unit_;
  int shift_;
  Offset group_;
  const TransposeLoops& loops_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
