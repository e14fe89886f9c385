// Every cache size, threshold and stack budget of the kernels, with its reason.
//
// A number here changes speed, and at most the low bits of a float sum. The limits that accuracy depends on are in
// ops/float_budget.hpp. Sizes are in bytes, so that wider vectors cannot enlarge a stack frame.
#pragma once

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

// The machine.

/// Drivers size their buffers for this, since they serve every instruction set.
inline constexpr Offset widest_vector_bytes = 64;
inline constexpr Offset cache_line_bytes = 64;
/// The smallest first-level data cache that the kernels are tuned for.
inline constexpr Offset first_level_bytes = 32768;
/// Addresses a multiple of `cache_set_span_bytes` apart fall in one of its sets, which holds `cache_ways` lines.
inline constexpr Offset cache_ways = 8;
inline constexpr Offset cache_set_span_bytes = first_level_bytes / cache_ways;
/// In a smaller plane, the order of the loads hardly matters.
inline constexpr Offset least_ordered_plane_bytes = 4 * first_level_bytes;
/// Narrower vectors need so many instructions for a line that none are spent on putting their loads in order.
inline constexpr Offset least_ordered_vector_bytes = 32;
/// The share of the last-level cache that one thread can count on.
inline constexpr Offset last_level_bytes = Offset{8} << 20;
/// How far ahead a loop that reads in order prefetches, to cover the latency of main memory.
inline constexpr Offset prefetch_lead_bytes = 2048;
/// How far ahead a loop asks for the lines that it will store to.
inline constexpr Offset store_lead_bytes = 2 * cache_line_bytes;

// The stack.

inline constexpr Offset stack_promise_bytes = 32768;
/// What tiles must leave for the frames of planning, a driver and a loop.
inline constexpr Offset stack_frames_bytes = 6144;
/// The largest tiles are divided by this. An unoptimised build gives every vector a slot in a frame, and on AVX-512 its
/// frames take more than half of the promise.
inline constexpr Offset tile_divisor = NNPOOL_DIGIT(__OPTIMIZE__) == 1 ? 1 : 2;

/// Each family asserts this of the sum of the tiles that it has on the stack at once.
template <Offset TileBytes>
inline constexpr bool fits_stack = TileBytes + stack_frames_bytes <= stack_promise_bytes;

// any_layout

/// All that the stack has room for beside the driver's lists, since the cells at a tile's edges are read again.
inline constexpr Offset general_tile_bytes = 22016 / tile_divisor;
/// Loads and stores may run on this far past each part of the tile.
inline constexpr Offset general_spare_vectors = 6;
/// A tile is at least this many times as wide as the overlap with its neighbour, where there is room. Where windows do
/// not overlap, it has enough columns to repay the calls that it takes.
inline constexpr Offset tile_overlaps = 4;
inline constexpr Offset least_tile_columns = 16;
/// Where narrow pixels are reduced one by one, a tile takes this many lines before it takes more columns.
inline constexpr Offset least_listed_lines = 16;
/// Pieces of a pixel shorter than this many vectors waste the cache lines that they fetch. A tile gives up rows to keep
/// them, while it has more than `least_wide_tile_rows`.
inline constexpr Offset least_tile_vectors = 4;
inline constexpr Offset least_wide_tile_rows = 4;
/// Up to this many windows are quicker to reduce one by one than to arrange as one sweep.
inline constexpr Offset most_separate_windows = 3;
/// Bins of up to this many vectors are quicker to reduce from a list than with a call each.
inline constexpr Offset most_listed_bin_vectors = 32;
/// Bins whose cells make up to this many vectors repay going through the tile to get there.
inline constexpr Offset most_staged_bin_vectors = 16;
/// A tile has this many rows of a band before it takes more channels or columns.
inline constexpr Offset least_band_rows = 8;
/// It has this many columns of a band that reads the input, which leaves it room for `least_tile_vectors`.
inline constexpr Offset least_band_columns = 128;
/// Planes of this size are stacked in a tile only while the first-level cache holds them all.
inline constexpr Offset least_cached_plane_bytes = 2048;
/// Beyond this, a staged tile's slices share little more.
inline constexpr Offset most_tile_slices = 64;
/// A volume's depth is pooled last if its windows slide and have this many slices.
inline constexpr Offset least_two_stage_slices = 3;
/// An image's height is pooled last under a window of this many rows.
inline constexpr Offset least_two_stage_rows = 7;
/// The image may be this many windows tall. A taller one leaves the second stage too little of each row.
inline constexpr Offset most_staged_windows = 12;
/// A max that converts nothing rereads rows cheaply. So it takes fewer, and gains only if a window's rows outgrow the
/// first-level cache even in a tile's pieces of each pixel.
inline constexpr Offset most_staged_max_windows = 8;
inline constexpr Offset least_two_stage_window_bytes = 2 * first_level_bytes;
inline constexpr Offset tiled_piece_bytes = 256;
/// The outputs that stay in the second-level cache from the first stage of a volume to the second.
inline constexpr Offset two_stage_block_bytes = 4 * first_level_bytes;
/// A band stores each result twice and loads it once, which costs as much as this many more plain loads.
inline constexpr Offset band_overhead_loads = 4;
/// Sending a band's cells through the tile first costs this much more.
inline constexpr Offset staged_band_overhead_loads = 7;
/// Staging a row of cells in the tile costs this many plain loads, beside reading it.
inline constexpr Offset staged_row_loads = 3;
/// No tile holds many rows of a band this long, so it pays to keep the band's core as a seed from tile to tile.
inline constexpr Offset least_seeded_taps = 28;
/// Under a window with no side this long, a tile always costs less than going row by row.
inline constexpr Offset least_row_by_row_taps = 28;
/// Going row by row, a band needs this many windows to repay its calls, down the rows and along them.
inline constexpr Offset least_running_outputs = 3;
inline constexpr Offset least_shared_windows = 2;
/// A band whose seeds wait in the tile has at most this many rows, since more would leave its lines too short.
inline constexpr Offset most_waiting_rows = 64;
/// Up to this many shifted loads cost less than another round through the tile.
inline constexpr Offset most_shifted_taps = 7;
/// Storing a round's results costs as much as this many of its loads.
inline constexpr Offset shift_round_loads = 1;
/// A sum's rounds of shifts take this much of the lines at a time. More would leave the tile fewer rows.
inline constexpr Offset scratch_bytes = 3072;
/// A window that reaches over more vectors than this leaves no room for its rounds of shifts in two places.
inline constexpr Offset most_scratch_reach_vectors = 128;
/// Lines are worth transposing if a vector holds this many pixels, and that times the pixels of a line is this much.
inline constexpr Offset least_transposed_pixels = 5;
inline constexpr Offset least_transposed_line = 136;
/// Up to this many shifted loads are quicker still in the loop that picks out a stride's results.
inline constexpr Offset most_picked_taps = 3;
/// Lines are padded to a multiple of the stride that rounds of halving take, so that must stay small.
inline constexpr Offset most_halved_stride = 16;
/// That loop writes to the output if a tile has this many times the lines that must go through a copy.
inline constexpr Offset least_direct_pick_share = 4;
/// A window repays the calls that it takes to reduce it as a run if it is a whole row of this many vectors, or else has
/// this many pixels.
inline constexpr Offset least_general_run_vectors = 8;
inline constexpr Offset least_general_run_pixels = 128;
/// A wider pixel than this fills a narrower vector, which can read it in place whatever gaps follow it.
inline constexpr Offset most_gathered_pixel_bytes = 15;
/// A twin's group of transposed planes gains only while the tile holds it whole, or else many of its windows' rows.
inline constexpr Offset most_twin_planes_bytes = 16384;
inline constexpr Offset most_twin_window_bytes = 4096;
/// A twin's run gains from this many vectors on if loading is slow, and otherwise from as many for each pixel that a
/// vector holds.
inline constexpr Offset least_twin_run_vectors = 8;
/// Under a window this tall, a twin that takes channels is chosen by its estimated cost.
inline constexpr Offset least_compared_taps = 7;
/// Planes that are too few or too short to transpose in place go through a copy, which has 16 bytes for each lane.
inline constexpr Offset plane_copy_bytes = 16 * widest_vector_bytes;
/// These lists hold the borders of a window of 15, or of a few vectors. Longer borders are listed a piece at a time.
inline constexpr Offset most_stretches = 16;
inline constexpr Offset most_lane_stretches = 12;
inline constexpr Offset most_lane_counts = 96;

/// What each step costs in any_layout/tiling_cost.hpp, counted in plain loads. These were fitted to the times of 14,000
/// drawn layers on Zen 3, each with its planes transposed and not. The lower estimate is then 0.6% slower than the
/// quicker tiling in the mean, and 1.6 times at worst.
namespace cost {

/// The calls and the set-up of one tile.
inline constexpr float tile = 1000;
/// One more call of a pass's driver.
inline constexpr float call = 100;
/// A vector of partial results is stored, and takes this many loads if it is one of a band.
inline constexpr float store = 0.5F;
inline constexpr float band = 8;
/// Each unit of GeneralLoops::load_cost beyond the first. Most of it overlaps the loads.
inline constexpr float conversion = 0.1F;
/// Two registers to an accumulator multiply a pass's cost by this.
inline constexpr float second_register = 3;
/// The padding of one line, each vector that halving takes from it, and the shuffle of one picked vector.
inline constexpr float clearing = 3.5F;
inline constexpr float halving = 4;
inline constexpr float picking = 1;
/// One transposed vector, and what it adds each time that its planes fill a set of the cache.
inline constexpr float transposing = 3.3F;
inline constexpr float conflict = 1.7F;
/// Copying a short row, and starting on the rows of one slice.
inline constexpr float copied_piece = 5.7F;
inline constexpr float copied_slice = 23;
/// Finishing a vector of floats or of integers, and working out the scale of each.
inline constexpr float finishing = 0.7F;
inline constexpr float rounding = 2.5F;
inline constexpr float float_scale = 1;
inline constexpr float integer_scale = 21;
/// Transposing a vector of indices back.
inline constexpr float index_vector = 18;
/// The rest were fitted to 1,500 large windows on Zen 5, where the lower estimate is 2% slower than the quicker method
/// in the mean. Going row by row, each vector has its running results and its finish.
inline constexpr float leaf_vector = 11;
/// What a seed adds to each window of a tile's band, in a float sum of wide pixels.
inline constexpr float float_seed = 8;
/// The calls of one leaf, of one band along the width, and of one overlay.
inline constexpr float leaf_calls = 680;
inline constexpr float band_calls = 120;
inline constexpr float overlay_calls = 270;
/// Listing the counts of one window.
inline constexpr float count = 3;
inline constexpr float dilated_count = 15;
inline constexpr float impossible = 1e38F;

}  // namespace cost

// passes/mark_nans

/// Working out where a NaN lies takes as long as this many stores.
inline constexpr Offset marks_per_nan = 32;

// across_channels/tap_list

/// A 6x6 window. Beyond it, making the list costs more than a stream's two counters.
inline constexpr int most_listed_taps = 36;
/// A row of windows that are joined into one pixel repays the unrolled list from this many vectors on.
inline constexpr Offset least_joined_vectors = 112;
/// A shorter list does not repay its loop.
inline constexpr Offset least_looped_taps = 4;
/// An axis may have this many taps for each cell of its stride before its windows gain by sharing them.
inline constexpr Offset most_unshared_taps = 5;
/// These weigh a looped list against the general kernel, in plain loads. They were fitted to 1,600 drawn layers on
/// Zen 5.
namespace cost {
/// Making one list and calling its loop, starting on a pixel, and each tap's share of that.
inline constexpr float list = 60;
inline constexpr float listed_pixel = 12;
inline constexpr float listed_tap = 1.5F;
/// Passing one vector of partial results through the general kernel's tile.
inline constexpr float line = 3;
/// These multiply its cost: for the finish of a sum, and for a max whose overlapping windows share their work.
inline constexpr float summing = 1.35F;
inline constexpr float shared_max = 0.6F;
}  // namespace cost
/// Where several planes have borders, a row needs this many vectors to repay the lists of its windows.
inline constexpr Offset least_listed_row_vectors = 32;

// across_channels/row_pair

/// A tile of columns repays the start of each pixel if that has this many cache lines, or twice as many of bytes. It
/// then beats a walk on tensors that outgrow `walked_tensor_bytes`, and on a max of floats whose rows are this long.
inline constexpr Offset least_tiled_pixel_lines = 4;
inline constexpr Offset walked_tensor_bytes = 768 << 10;
inline constexpr Offset least_tiled_row_pixels = 12;
/// At stride 2 a pixel needs this many cache lines, of bytes and of wider types.
inline constexpr Offset least_strided_byte_lines = 8;
inline constexpr Offset least_strided_lines = 5;
/// Under a deep window, this many lines beat the general kernel.
inline constexpr Offset least_deep_strided_lines = 3;
/// In tensors larger than this, it wins on any pixel that would take two walks.
inline constexpr Offset strided_walk_bytes = Offset{1} << 20;
/// Fewer output rows than this do not repay that tile.
inline constexpr Offset least_strided_rows = 4;
/// A walk that shares cache lines with the next is cut to this length, so that they are still there. A remainder of
/// up to half as much again is not worth a call of its own.
inline constexpr Offset shared_walk_pixels = 32;
/// Pixels a multiple of this apart fall in a sixteenth of the cache's sets, where a walk along x evicts its own lines.
inline constexpr Offset conflicting_pixel_bytes = 1024;
/// A row of fewer vectors does not repay the calls that it takes at stride 2.
inline constexpr Offset least_pair_row_vectors = 12;
/// A walk of sums needs only this many outputs, since the general kernel takes another pass to finish those.
inline constexpr Offset least_walked_sums = 4;
/// A walk of two pixels to a vector needs this many outputs.
inline constexpr Offset least_rgb_row_pixels = 7;
/// The accumulators of one column of one output row. The tile holds up to four such.
inline constexpr Offset column_tile_bytes = 2048;

// across_channels/separable

/// As much as the stack has room for, since the cells at a tile's edges are read again for the next.
inline constexpr Offset separable_tile_bytes = 25600 / tile_divisor;
/// The most output columns in a tile. This leaves it eight rows, of which windows share most.
inline constexpr Offset separable_tile_columns = 48 / tile_divisor;
/// The output slices that one tile serves before it moves on, while the input slices that they share are in cache.
inline constexpr Offset separable_block_slices = 4;
/// Each slice of a window is loaded again for every output slice, which deeper windows do not repay.
inline constexpr Offset most_separable_slices = 5;
/// Pixels that fall in one or two sets of the cache make a walk 2 to 4 times as slow. Two sets serve a plane of this
/// many.
inline constexpr Offset most_conflicting_pixels = 128;

// across_channels/column_ring

/// Each number of rows has a loop, which keeps their offsets in registers.
inline constexpr int most_ring_rows = 9;
inline constexpr int most_ring_columns = 16;
/// Wider pixels are cut into pieces of channels, which breaks the streams.
inline constexpr Offset column_ring_bytes = 20480 / tile_divisor;
/// Fewer partial results in a column, fewer rows or fewer windows do not repay the call that each window takes.
inline constexpr Offset least_ring_slot_bytes = 256;
inline constexpr Offset least_ring_rows = 4;
inline constexpr Offset least_ring_windows = 3;
/// With more taps than this for each cell of the stride, the general kernel's bands take fewer loads.
inline constexpr Offset most_ring_max_overlap = 6;
inline constexpr Offset most_ring_sum_overlap = 8;
/// From this many rows on, pixels that share a set of the cache are always quicker read whole.
inline constexpr Offset least_conflicting_rows = 7;

// across_channels/in_order

/// A row of a window needs this many taps to repay its partial results. A window of one row needs more, since an
/// unrolled list takes that many.
inline constexpr Offset least_in_order_taps = 4;
/// A row needs this many windows of one row.
inline constexpr Offset least_in_order_windows = 16;
/// Fewer channels leave too few loads in flight.
inline constexpr Offset least_in_order_channels = 32;
/// A list of one tap copies wider pixels as quickly.
inline constexpr Offset most_in_order_copied_channels = 128;
/// Each row of an uneven bin takes a call, which this many elements and twice the usual taps repay.
inline constexpr Offset least_in_order_bin_elements = 640;
/// A max may read each cell this many times.
inline constexpr Offset most_rereads_of_max = 2;

// across_channels/stream

/// A stream beats the general kernel on windows whose rows have this many vectors, or this many pixels.
inline constexpr Offset least_streamed_row_vectors = 256;
inline constexpr Offset least_streamed_row_pixels = 32;
/// A sum of bytes needs only this many taps, if all its windows are alike.
inline constexpr Offset least_streamed_byte_taps = 64;
/// In a global pool of many planes, each must have this many vectors. The general kernel takes smaller ones together.
inline constexpr Offset least_streamed_plane_vectors = 128;
/// It takes no more planes than this if a pixel is one vector.
inline constexpr Offset most_streamed_narrow_planes = 8;
/// This tile and four pixels of as many channels fit the first-level cache with room to spare.
inline constexpr Offset stream_tile_bytes = 4096 / tile_divisor;
/// A row longer than this comes from beyond the second-level cache, which serves nothing but plain streams well.
inline constexpr Offset distant_row_bytes = Offset{1} << 20;
/// A window of more wide pixels than this outgrows the second-level cache. Cutting its pixels into pieces of channels
/// then breaks the streams, so the pieces are made as large as the stack allows.
inline constexpr Offset cached_window_pixels = 80;
/// A chunk is at most this many rows of this many taps, or else one row.
inline constexpr Offset stream_chunk_side = 16;
/// A global pool of up to this many vectors of channels is so short that scheduling it would show.
inline constexpr Offset most_unscheduled_vectors = 16;
/// Pixels a multiple of `crowded_pixel_bytes` apart share an eighth of the cache's sets, which hold only
/// `crowded_window_pixels` of them. A pass of a single cache line suffers at half that distance.
inline constexpr Offset crowded_pixel_bytes = 512;
inline constexpr Offset crowded_window_pixels = first_level_bytes / crowded_pixel_bytes;
/// Without a tile, each pass of channels crosses the whole window. That is slower than reading in order if pixels are
/// further apart than `distant_pixel_bytes`, or if the lines of a pass outgrow the first-level cache.
inline constexpr Offset distant_pixel_bytes = 1024;
inline constexpr Offset most_untiled_taps = first_level_bytes / (2 * cache_line_bytes);
/// A larger window outgrows any first-level cache, and takes up to twice as long in passes.
inline constexpr Offset most_crossed_window_bytes = 60 << 10;
/// Several windows of up to this many taps are quicker from a list, which has no rows to count.
inline constexpr Offset most_relisted_taps = 9;
/// The widest group of pixels that is summed as one. Its totals take four times as much.
inline constexpr Offset pixel_group_bytes = 1024;
/// A wider pixel wastes so few lanes that groups gain nothing.
inline constexpr Offset most_grouped_channels = 160;
/// Several passes may cross a chunk of groups, so it must stay in the first-level cache.
inline constexpr Offset most_chunk_groups = 256;
/// A plane smaller than this does not repay the totals of a group and their folding.
inline constexpr Offset least_grouped_plane_bytes = 3072;

// along_rows/strip

/// The input that stays in the first-level cache while every strip crosses it, beside the output.
inline constexpr Offset strip_block_bytes = first_level_bytes / 2;
/// The same where a strip must set up the divisors of bytes, which costs more than the next level of cache does.
inline constexpr Offset byte_mean_block_bytes = 2 * first_level_bytes;
/// Fewer output rows than this do not repay the start of a strip.
inline constexpr Offset least_strip_rows = 4;
/// Strips do not split a row among threads, so a layer that pools along x alone must have this many.
inline constexpr Offset least_row_strip_rows = 8;
/// This many planes with short rows are left to the general kernel. In a volume, or under a window of 1 or 2, a short
/// row has no more than this many outputs.
inline constexpr Offset least_idle_strip_planes = 32;
inline constexpr Offset most_idle_strip_columns = 4;
/// The same for a row that has a twin, under a window of 3 or in a view.
inline constexpr Offset most_idle_twin_columns = 2;
/// Fewer pairs of twin rows do not repay the extra call that they take.
inline constexpr Offset least_twin_rows = 4;
/// Holds sheets that have been copied or merged, and is crossed by strips as a block is.
inline constexpr Offset strip_tile_bytes = strip_block_bytes / tile_divisor;
/// That tile must hold this many input rows, or most of them would be taken in again for the next band.
inline constexpr Offset least_strip_tile_rows = 8;

// along_rows/short_rows

/// These size the tables: the vectors that a row may take, the shuffles of each, and the steps and the output slices of
/// a plane.
inline constexpr Offset most_row_pieces = 4;
inline constexpr Offset most_row_shuffles = 7;
inline constexpr Offset most_short_steps = 160;
inline constexpr Offset most_short_slices = 16;
/// The masks and the scales serve the borders of a window of 7.
inline constexpr Offset most_row_masks = 40;
inline constexpr Offset most_row_scales = 24;
inline constexpr Offset row_scale_bytes = 4096;
inline constexpr Offset short_rows_table_bytes = 10240;
/// Holds the planes at the ends of the input, and those of a view.
inline constexpr Offset short_rows_tile_bytes = 8192 / tile_divisor;
/// No work is shared down a column, so taller windows are left to the general kernel, and sooner if they overlap.
inline constexpr Offset most_short_column_taps = 25;
inline constexpr Offset most_short_sliding_taps = 7;
/// These weigh it against the general kernel, in plain loads. They were fitted to 9,000 drawn layers on Zen 5.
namespace cost {
/// The set-up of a call, and that of each step in the list.
inline constexpr float short_call = 1000;
inline constexpr float short_step = 65;
/// The calls that one tile of a view's planes takes.
inline constexpr float short_block = 500;
/// Each vector of outputs, and what an integer finish adds to that.
inline constexpr float short_vector = 1.8F;
inline constexpr float short_rounding = 5.3F;
/// Each load, and what converting it adds.
inline constexpr float short_load = 0.55F;
inline constexpr float short_conversion = 0.9F;
/// A shuffle of one instruction, and one of several.
inline constexpr float shuffle = 1.2F;
inline constexpr float slow_shuffle = 3.7F;
/// What comparing ranks adds to a load or a shuffle.
inline constexpr float short_ranking = 3.6F;
}  // namespace cost

// along_rows/lines_direct

/// It beats the general kernel on planes of this size, and on output rows of this many vectors.
inline constexpr Offset least_direct_plane_bytes = 512;
inline constexpr Offset least_direct_row_vectors = 5;

// along_rows/running_sums

/// As much as the stack has room for, since the cells at a line's ends are read again for the next.
inline constexpr Offset running_tile_bytes = 25600 / tile_divisor;
/// The general kernel is quicker if the pieces of a row would read each cell more often than this.
inline constexpr Offset most_rereads = 4;
/// A shorter row does not repay the start of its three loops.
inline constexpr Offset least_running_row_elements = 64;
/// Stores this many vectors back have reached the cache.
inline constexpr Offset least_running_pixel_vectors = 4;
/// Where no row's sums serve the next, more channels than this are as quick in the general kernel, or quicker.
inline constexpr Offset most_lone_row_channels = 6;

// along_rows/long_run

/// A row with several windows is reduced window by window only if each is this many vectors long. Shorter ones are
/// cheaper to reduce vertically first.
inline constexpr Offset least_run_vectors = 4;
/// A twin that does little but load needs runs of this many vectors.
inline constexpr Offset least_twin_long_run_vectors = 4;
/// A run of fewer cells than this costs less than its share of the fold.
inline constexpr Offset least_run_cells = 4;
/// Reducing the planes that a last group leaves over by themselves costs as much as this many vectors for each lane.
inline constexpr Offset most_repeated_run_vectors = 8;
/// These weigh overlapping runs against the general kernel, in plain loads. They were fitted to 300 layers on Zen 5.
namespace cost {
/// Starting on a run, and each lane of its fold.
inline constexpr float run_fold = 16;
/// What the general kernel takes for each vector of its input.
inline constexpr float shifted_vector = 20;
}  // namespace cost

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
