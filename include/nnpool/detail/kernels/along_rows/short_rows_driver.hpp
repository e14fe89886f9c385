// Takes short_rows.hpp through the planes of a box, and keeps its whole-vector loads and stores inside the tensors.
//
// The loop takes a few streams of planes at once. A store runs on past its outputs, and the next puts that right, so
// only the last few steps of a stream go through a copy. Loads may run on into other planes, so those at the two ends
// of the input are first copied into a tile. So are all the planes of a view.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/short_rows_steps.hpp"
#include "nnpool/detail/kernels/any_layout/general_driver.hpp"

namespace nnpool::detail {

inline constexpr int most_short_streams = 4;

/// One call of the loop, which takes `count` steps from `first` on. After the last of the list it starts again, on the
/// next plane.
struct ShortRun {
  const void* input;
  void* output;
  /// These lie as the outputs do.
  char* indices;
  Offset index_bytes;
  /// For each stream, the offsets in elements of the plane that `first` belongs to.
  Offset inputs[most_short_streams], outputs[most_short_streams];
  /// The elements between the rows of a window, between its slices, and between the planes of the input.
  Offset row_step, slice_step, plane_step;
  const ShortStep *begin, *end, *first;
  Offset count;
};

struct ShortRowLoops {
  ShortRowTraits traits;
  ShortRowSetters setters;
  bool (*reduce)(const Problem&, const void* tables, const ShortRun&);
  /// What the loop takes for each vector of outputs, and for each of its loads and shuffles, in plain loads.
  float vector_cost, load_cost, shuffle_cost;
};

inline namespace NNPOOL_DRIVERS {

/// Whether the loop takes the problem, and is estimated to be quicker on it than those of the general kernel.
NNPOOL_DRIVER bool short_rows_pay(const Problem& p, const ShortRowLoops& loops, const GeneralLoops& general);
/// Whether it beats both itself and the general kernel on vectors of half the width.
NNPOOL_DRIVER bool short_rows_gain_by_width(const Problem& p, const ShortRowLoops& loops, const GeneralLoops& general);
NNPOOL_DRIVER Granules short_row_granules(const Problem& p, const ShortRowLoops& loops);
/// `tables` is the room that the loop's setters fill in.
NNPOOL_DRIVER bool run_short_rows(const Problem& p, const Job& job, const ShortRowLoops& loops, void* tables);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail

#ifdef NNPOOL_DEFINE_DRIVERS
#include "nnpool/detail/kernels/common/copy_pixels.hpp"
#include "nnpool/detail/kernels/common/slices_as_planes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The planes that each stream takes.
NNPOOL_INLINE Offset share_of(Offset planes, const ShortRowTraits& traits) { return (planes - 1) / traits.streams + 1; }

class ShortRowWalk {
 public:
  ShortRowWalk(const Problem& p, const Job& job, const ShortRowLoops& loops, void* tables)
      : p_(p), job_(job), loops_(loops), traits_(loops.traits), tables_(tables), shape_(p, loops.traits) {
    NNPOOL_ASSERT(shape_.fits);
    list_steps();
  }

  bool run(const Span& planes) {
    const Span in_place = planes_in_place(planes);
    if (length(in_place) > 0) reduce(in_place, plane_at(in_place.begin));
    reduce_staged({planes.begin, in_place.begin});
    reduce_staged({in_place.end, planes.end});
    return needs_repair_;
  }

 private:
  NNPOOL_OUTLINE void list_steps() { ShortStepLister(p_, shape_, traits_, loops_.setters, tables_).list(steps_); }

  const char* plane_at(Offset plane) const {
    return static_cast<const char*>(advanced(job_.input, plane * p_.input_plane_step, traits_.element_bytes));
  }

  void copy_densely(const Span& planes, char* to) const {
    const Offset bytes = traits_.element_bytes;
    const auto spacing = [&](Offset count, Offset step, Offset dense_step) {
      return ByteSpacing{count, step * bytes, dense_step * bytes};
    };
    copy_pixels(
        plane_at(planes.begin), to, p_.channels * bytes,
        {spacing(length(planes), p_.input_plane_step, dense_plane(p_)),
         spacing(p_.z.input, p_.z.input_step, dense_slice(p_)), spacing(p_.y.input, p_.y.input_step, dense_row(p_)),
         spacing(p_.x.input, p_.x.input_step, p_.channels)});
  }

  /// Those of `planes` whose loads stay inside the input.
  Span planes_in_place(const Span& planes) const {
    if (ShortRowShape::reads_in_place(p_, traits_)) return planes;
    const Span none = {planes.end, planes.end};
    if (!p_.dense_input) return none;
    // Enough planes are set apart to fill the streams.
    const Offset reached = (ShortRowShape::margin(p_, traits_) - 1) / dense_plane(p_) + 1;
    const Offset apart = larger(reached, smaller(traits_.streams, ShortRowShape::staged_planes(p_, traits_)));
    const bool loads_padding = shape_.pack_rows > 1 && p_.y.pad_begin > 0;
    const Span inside = {larger(planes.begin, loads_padding ? apart : 0), smaller(planes.end, p_.planes - apart)};
    return length(inside) > 0 ? inside : none;
  }

  NNPOOL_OUTLINE void reduce_staged(const Span& planes) {
    alignas(widest_vector_bytes) Array<char, short_rows_tile_bytes> tile;
    const Offset margin = ShortRowShape::margin(p_, traits_) * traits_.element_bytes;
    for (Offset left = length(planes); left > 0;) {
      const Span block = next_piece(planes, left, ShortRowShape::staged_planes(p_, traits_));
      const Offset bytes = length(block) * dense_plane(p_) * traits_.element_bytes;
      builtin::fill_bytes(tile, 0, static_cast<std::size_t>(margin));
      copy_densely(block, tile + margin);
      builtin::fill_bytes(tile + margin + bytes, 0, static_cast<std::size_t>(margin));
      reduce(block, tile + margin);
      left -= length(block);
    }
  }

  /// Stores the outputs of those planes and no others. The last streams may overlap those before them.
  NNPOOL_OUTLINE void reduce(const Span& planes, const void* input) {
    const Offset steps = shape_.steps(p_);
    const Offset share = share_of(length(planes), traits_);
    ShortRun run = {};
    run.input = input;
    run.output = job_.output;
    run.indices = static_cast<char*>(job_.indices);
    run.index_bytes = job_.index_bytes;
    run.row_step = p_.y.dilation * dense_row(p_);
    run.slice_step = p_.z.dilation * dense_slice(p_);
    run.plane_step = dense_plane(p_);
    run.first = run.begin = steps_;
    run.end = steps_ + steps;
    for (Offset i = 0; i < traits_.streams; ++i) {
      const Offset first = smaller(i * share, length(planes) - share);
      run.inputs[i] = first * run.plane_step;
      run.outputs[i] = (planes.begin + first) * p_.output_plane_step;
    }

    // The tail has the steps whose stores would pass the end of their stream. It starts at `step` of `plane`.
    Offset plane = share, step = 0;
    const auto outputs_from = [&](Offset in_plane, Offset at_step) {
      return (share - in_plane) * p_.output_plane_step - steps_[at_step].output;
    };
    while (plane > 0 && outputs_from(plane - 1, 0) < traits_.lanes) --plane;
    if (plane > 0) {
      --plane;
      for (step = steps; outputs_from(plane, step - 1) < traits_.lanes;) --step;
    }
    run.count = plane * steps + step;
    if (run.count > 0) call(run);
    if (run.count == share * steps) return;
    plane = run.count / steps;
    run.first = steps_ + run.count % steps;
    run.count = share * steps - run.count;
    reduce_tail(run, plane, outputs_from(plane, run.first - steps_));
  }

  /// Takes the last steps of each stream, which start in its plane `plane` and make fewer `outputs` than a vector.
  NNPOOL_INLINE void reduce_tail(const ShortRun& in_place, Offset plane, Offset outputs) {
    // Each stream has room for two vectors of outputs, and for their indices.
    alignas(widest_vector_bytes) Array<char, most_short_streams * 2 * widest_vector_bytes> values;
    alignas(widest_vector_bytes) Array<char, most_short_streams * 4 * widest_vector_bytes> indices;
    const Offset pitch = 2 * traits_.lanes;
    const Offset first = in_place.first->output;
    ShortRun run = in_place;
    run.output = values;
    run.indices = indices;
    for (Offset i = 0; i < traits_.streams; ++i) {
      run.inputs[i] += plane * run.plane_step;
      run.outputs[i] = i * pitch - first;
    }
    call(run);
    for (Offset i = 0; i < traits_.streams; ++i) {
      const Offset target = in_place.outputs[i] + plane * p_.output_plane_step + first;
      const auto copy = [&](void* to, const char* from, Offset bytes) {
        copy_elements(static_cast<char*>(to) + target * bytes, from + i * pitch * bytes, outputs * bytes);
      };
      copy(job_.output, values, traits_.output_bytes);
      if (traits_.uses_positions) copy(job_.indices, indices, job_.index_bytes);
    }
  }

  void call(const ShortRun& run) { needs_repair_ = loops_.reduce(p_, tables_, run) || needs_repair_; }

  const Problem& p_;
  const Job& job_;
  const ShortRowLoops& loops_;
  const ShortRowTraits& traits_;
  void* tables_;
  ShortRowShape shape_;
  Array<ShortStep, most_short_steps> steps_;
  bool needs_repair_ = false;
};

static_assert(fits_stack<short_rows_tile_bytes + short_rows_table_bytes + sizeof(ShortRowWalk)>);

/// Copying one plane of a view into the tile.
inline float cost_of_copy(const Problem& p, const ShortRowTraits& traits) {
  const Offset rows = p.z.input * p.y.input;
  const Offset pieces = p.x.input_step != p.channels ? rows * p.x.input : p.y.input_step != dense_row(p) ? rows : 1;
  return real(pieces) * cost::copied_piece + real(dense_plane(p) * traits.element_bytes) / 32;
}

/// A view goes through the tile a block at a time, and a block of fewer planes than streams leaves some idle.
inline float cost_of_short_rows(const Problem& p, const ShortRowShape& shape, const ShortRowLoops& loops) {
  const Offset spanned = spanned_taps(p.x, loops.traits.idempotent);
  const float vector = loops.vector_cost + real(p.z.kernel * p.y.kernel) * loops.load_cost +
                       real(doubling_rounds(spanned) + picked_parts(p.x, spanned)) * loops.shuffle_cost;
  const Offset block = p.dense_input ? p.planes : smaller(p.planes, ShortRowShape::staged_planes(p, loops.traits));
  const float blocks = real(p.planes) / real(block);
  const float planes = blocks * real(share_of(block, loops.traits)) * real(loops.traits.streams);
  const float copying = p.dense_input ? 0 : blocks * cost::short_block + real(p.planes) * cost_of_copy(p, loops.traits);
  return cost::short_call + copying + real(shape.steps(p)) * (cost::short_step + planes * vector);
}

/// Returns use(problem), for the problem that has its slices turned into planes if it can have.
template <class Use>
NNPOOL_INLINE auto with_slices_turned(const Problem& p, const ShortRowLoops& loops, const Use& use) {
  const bool turns = can_turn_slices(p, loops.traits.uses_positions);
  Problem turned;
  if (turns) turn_slices_into_planes(turned = p);
  return use(turns ? turned : p, turns);
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool short_rows_pay(const Problem& p, const ShortRowLoops& loops, const GeneralLoops& general) {
  if (!has_short_rows(p, loops.traits.lanes)) return false;
  return with_slices_turned(p, loops, [&](const Problem& own, bool) {
    if (own.planes < loops.traits.streams) return false;
    const ShortRowShape shape(own, loops.traits);
    return shape.fits && general_costs_more(p, general, cost_of_short_rows(own, shape, loops));
  });
}

NNPOOL_DRIVER bool short_rows_gain_by_width(const Problem& p, const ShortRowLoops& loops, const GeneralLoops& general) {
  ShortRowTraits narrower = loops.traits;
  narrower.lanes /= 2;
  const bool saves_no_steps =
      has_short_rows(p, narrower.lanes) && with_slices_turned(p, loops, [&](const Problem& own, bool) {
        const ShortRowShape narrow(own, narrower);
        return narrow.fits && narrow.steps(own) <= ShortRowShape(own, loops.traits).steps(own);
      });
  return !saves_no_steps && short_rows_pay(p, loops, at_half_width(general));
}

NNPOOL_DRIVER Granules short_row_granules(const Problem& p, const ShortRowLoops& loops) {
  const Granules granules = {loops.traits.streams, uncut, uncut, uncut, channel_granule_bytes};
  return can_turn_slices(p, loops.traits.uses_positions) ? granules_of_slices(p, granules) : granules;
}

NNPOOL_DRIVER bool run_short_rows(const Problem& p, const Job& job, const ShortRowLoops& loops, void* tables) {
  return with_slices_turned(p, loops, [&](const Problem& own, bool turns) {
    return ShortRowWalk(own, job, loops, tables).run(turns ? slices_of(p, job.box) : job.box.planes);
  });
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
#endif
