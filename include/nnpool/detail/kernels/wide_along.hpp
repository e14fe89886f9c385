// Fewer channels than lanes, large stride-1 max: quads down the rows into a tile whose gaps are the padding, then
// shifted loads along it. Each extra pass over the tile makes a tap stand for four times as many cells, so the cost
// of a row grows with the logarithm of the window's width.
#pragma once

#include "nnpool/detail/kernels/quad.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
class WideAlong {
 public:
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset row_granule = 4;
  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) {
    const bool fills_vectors = smaller(p.x.input, p.x.output) * p.channels >= lanes;
    return p.channels < lanes && p.z.input == 1 && p.z.output == 1 && is_wide_and_dense(p.y, 4) &&
           is_wide_and_dense(p.x, 1) && p.y.output > 1 && p.x.output > 1 && p.x.input_step == p.channels &&
           p.x.output_step == p.channels && p.x.kernel <= widest_pitch / 4 / p.channels &&
           (fills_vectors || (p.dense_input && p.dense_output && p.input_plane_step <= tile_elements - lanes));
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    WideAlong kernel(p, job);
    // Segments are equal, the last overlapping the one before it, so that all are as wide as a vector.
    const Offset most = (widest_pitch - lanes) / p.channels - 2 * p.x.kernel;
    const Offset segments = (p.x.output - 1) / most + 1;
    const Offset width = (p.x.output - 1) / segments + 1;
    for (Offset left = p.x.output; left > 0; left -= width) kernel.run_segment(p.x.output - larger(left, width), width);
    return kernel.nan_;
  }

 private:
  static constexpr Offset tile_elements = 11264 / sizeof(Lane);
  static constexpr Offset widest_pitch = tile_elements / 4;
  /// Room for the padding before the first line, and for loads that pass the last.
  static constexpr Offset margin = widest_pitch / 4;

  NNPOOL_INLINE WideAlong(const Problem& problem, const Job& job) : p_(problem), job_(job) {}

  NNPOOL_OUTLINE void run_segment(Offset x, Offset width) {
    const Box& box = job_.box;
    const Taps last = taps_at(p_.x, x + width - 1);
    const Offset origin = taps_at(p_.x, x).first;
    x_ = x;
    source_ = origin * p_.channels;
    outputs_ = width * p_.channels;
    cells_ = (last.first + last.cells - origin) * p_.channels;
    lead_ = (origin - (x - p_.x.pad_begin)) * p_.channels;
    // One gap is both the padding after a line and that before the next.
    const Offset trail = (width + p_.x.kernel - 1) * p_.channels - lead_ - cells_;
    pitch_ = (cells_ + larger(lead_, trail) + lanes - 1) & -lanes;
    const Offset capacity = tile_elements / pitch_;
    const Offset band = length(box.y) <= capacity ? length(box.y) : capacity & ~Offset{3};
    const Offset block = smaller(capacity / band, length(box.planes));
    start_ = (lead_ + lanes - 1) & -lanes;
    const Offset filled =
        smaller(start_ + block * band * pitch_ + 2 * lanes + p_.x.kernel * p_.channels, buffer_elements);
    for (Offset at = 0; at + lanes <= filled; at += lanes) simd::store(tile_ + at, R::identity());

    for (Offset plane = box.planes.begin, planes = 0; plane < box.planes.end; plane += planes) {
      planes = smaller(block, box.planes.end - plane);
      for (Offset left = length(box.y); left > 0; left -= band) {
        const Span rows = {box.y.end - left, box.y.end - larger<Offset>(left - band, 0)};
        fill_tile(plane, planes, rows);
        empty_tile(plane, planes, rows);
      }
    }
  }

  void fill_tile(Offset plane, Offset planes, const Span& rows) {
    const T* const input = static_cast<const T*>(job_.input) + plane * p_.input_plane_step + source_;
    // Rows narrower than a vector read on into the next, which the last planes of the tensor do not have.
    Offset safe = planes;
    while (cells_ < lanes && safe > 0 && (p_.planes - plane - safe) * p_.input_plane_step < lanes) --safe;
    reduce_down(input, safe, rows, tile_ + start_);
    for (; safe < planes; ++safe) {
      T* const staged = reinterpret_cast<T*>(spare_);
      copy_elements(staged, input + safe * p_.input_plane_step, p_.input_plane_step - source_);
      R::store(staged + p_.input_plane_step - source_, R::identity());
      reduce_down(staged, 1, rows, tile_ + start_ + safe * length(rows) * pitch_);
    }
  }

  NNPOOL_OUTLINE void reduce_down(const T* input, Offset planes, const Span& rows, Lane* to) {
    const Offset whole = cells_ / lanes;
    const Offset tail = larger<Offset>(cells_ - lanes, 0);
    const Offset plane_step = length(rows) * pitch_;
    for (Offset left = length(rows); left > 0; left -= 4, to += 4 * pitch_) {
      const Quad down(p_.y, rows.end - left, rows.end, 0, p_.y.input_step, pitch_);
      if (whole > 0)
        nan_ = reduce_quads<R, true>(down, {whole, planes, p_.input_plane_step, plane_step}, input, to, lanes) || nan_;
      if (cells_ % lanes == 0) continue;
      nan_ = reduce_quads<R, true>(down, {1, planes, p_.input_plane_step, plane_step}, input + tail, to + tail,
                                   cells_ - tail) ||
             nan_;
    }
  }

  void empty_tile(Offset plane, Offset planes, const Span& rows) {
    const Offset kernel = p_.x.kernel;
    const Lane* from = tile_;
    Offset covered = 1;
    for (; covered * 5 < kernel; covered *= 4, from = spare_) {
      const Offset step = covered * p_.channels;
      const Offset end = start_ + planes * length(rows) * pitch_;
      for (Offset at = 0; at < end; at += lanes) {
        const Acc v[] = {simd::load<Acc>(from + at), simd::load<Acc>(from + at + step),
                         simd::load<Acc>(from + at + 2 * step), simd::load<Acc>(from + at + 3 * step)};
        simd::store(spare_ + at, R::combine(R::combine(v[0], v[1]), R::combine(v[2], v[3])));
      }
      const Offset reach = smaller(end + lanes + kernel * p_.channels, buffer_elements - lanes);
      for (Offset at = end; at <= reach; at += lanes) simd::store(spare_ + at, simd::in_register(R::identity()));
    }
    Offset taps[5];
    for (Offset i = 0; i < 5; ++i) taps[i] = smaller(i * covered, kernel - covered) * p_.channels;
    const auto store = kernel <= 3 * covered ? store_lines<3> : kernel <= 4 * covered ? store_lines<4> : store_lines<5>;
    // A dense output's planes follow on like its rows, if all of those are here.
    const Offset together = p_.dense_output && length(rows) == p_.y.output ? planes : 1;
    const Offset box_end = output_offset(p_, job_.box.planes.end - 1, 0, job_.box.y.end, 0);
    for (Offset i = 0; i < planes; i += together) {
      const Offset first = output_offset(p_, plane + i, 0, rows.begin, x_);
      store(*this, taps, from + start_ - lead_ + i * length(rows) * pitch_, together * length(rows),
            static_cast<T*>(job_.output) + first, box_end - first);
    }
  }

  /// Rows narrower than a vector run on into the next, within the `room` that the box has left.
  template <int Count>
  static void store_lines(const WideAlong& self, const Offset* given, const Lane* from, Offset lines, T* output,
                          Offset room) {
    Array<Offset, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = given[i];
    const auto reduce = [&](const Lane* at, T* to) NNPOOL_ALWAYS_INLINE {
      Acc acc = simd::load<Acc>(at);
      NNPOOL_UNROLL
      for (int i = 1; i < Count; ++i) acc = R::combine(acc, simd::load<Acc>(at + taps[i]));
      R::store(to, acc);
    };
    const Offset last = larger<Offset>(self.outputs_ - lanes, 0);
    const Offset pitch = self.pitch_;
    const Offset output_pitch = self.p_.y.output_step;
    Offset to = 0;
    for (; lines > 0 && to + lanes <= room; --lines, from += pitch, to += output_pitch) {
      NNPOOL_KEEP_ROLLED
      for (Offset at = 0; at < last; at += lanes) reduce(from + at, output + to + at);
      reduce(from + last, output + to + last);
    }
    for (; lines > 0; --lines, from += pitch, to += output_pitch) {
      Array<T, lanes> staged;
      reduce(from, staged);
      copy_elements(output + to, staged, self.outputs_);
    }
  }

  static constexpr Offset buffer_elements = tile_elements + 2 * margin + 4 * lanes;

  alignas(64) Array<Lane, buffer_elements> tile_;
  alignas(64) Array<Lane, buffer_elements> spare_;
  const Problem& p_;
  const Job& job_;
  /// The segment: its first column; then in elements its source in an input row, cells, leading padding, outputs,
  /// the distance between lines and the place of the first.
  Offset x_ = 0, source_ = 0, cells_ = 0, lead_ = 0, outputs_ = 0, pitch_ = 0, start_ = 0;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
