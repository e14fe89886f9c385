#include "support/layer_families.hpp"

#include <algorithm>

namespace nnpool::testing {
namespace {

// Each axis is {size, kernel, stride, begin padding, end padding, dilation}.
const std::vector<std::vector<Axis>>& windows() {
  static const std::vector<std::vector<Axis>> all = {
      {{3, 1, 2}, {3, 1, 2}},
      {{4, 2, 2}, {4, 2, 2}},
      {{3, 2, 1, 0, 1}, {3, 2, 1, 0, 1}},
      {{4, 3, 1, 1, 1}, {5, 3, 1, 1, 1}},
      {{5, 3, 2, 1, 1}, {6, 3, 2, 1, 1}},
      {{5, 3, 2}, {5, 3, 2}},
      {{3, 5, 1, 2, 2}, {6, 5, 1, 2, 2}},
      {{7, 5, 1, 2, 2}, {5, 5, 1, 2, 1}},
      {{8, 7, 1, 3, 3}, {4, 7, 1, 3, 3}},
      {{2, 9, 1, 4, 4}, {10, 9, 1, 4, 4}},
      {{4, 2, 1, 1, 0, 2}, {7, 3, 2, 2, 1, 2}},
      {{9, 3, 3}},
      // Rows that are pooled alone.
      {{4, 1}, {3, 1, 2}},
      {{4, 1}, {5, 2, 2, 0, 1}},
      {{4, 1}, {4, 3, 1, 1, 1}},
      {{4, 1}, {6, 3, 2, 1, 1}},
      // A round of shifts leaves a tap over.
      {{2, 1}, {12, 11, 1, 5, 5}},
      {{2, 2, 2}, {2, 2, 2}, {4, 2, 2}},
      {{3, 3, 2, 1, 1}, {4, 3, 2, 1, 1}, {4, 3, 2, 0, 1}},
      {{3, 2, 1}, {4, 2, 2}, {4, 2, 2}},
      {{7, 6, 1}, {9, 7, 2}},
      {{2, 3, 1, 1, 1}, {2, 3, 1, 1, 1}, {3, 3, 1, 1, 1}},
  };
  return all;
}

}  // namespace

std::vector<Layer> layer_families(Op op, std::int64_t length) {
  std::vector<Layer> layers;
  const auto add = [&](Mode mode, const std::vector<Axis>& short_rows, const std::vector<Axis>& long_rows) {
    layers.push_back({op, Layout::channels_last, mode, 1, length, short_rows});
    layers.push_back({op, Layout::channels_first, mode, 1, 2, long_rows});
    // As many planes as a vector has lanes, on rows that are short beside one.
    layers.push_back({op, Layout::channels_first, mode, 1, length, short_rows});
    if (length % 8 != 0) layers.push_back({op, Layout::channels_last, mode, 1, 3, long_rows});
  };
  for (const std::vector<Axis>& axes : windows()) {
    std::vector<Axis> widened = axes;
    Axis& row = widened.back();
    const std::int64_t reach = (length - 1) * row.stride + (row.kernel - 1) * row.dilation + 1;
    row.size = std::max<std::int64_t>(reach - row.pad_begin - row.pad_end, row.dilation);
    add(Mode::window, axes, widened);
  }
  add(Mode::window, {{40, 37, 3}}, {{3, 2}, {length + 2, length, 2}});
  add(Mode::global, {{7}, {7}}, {{length}});
  add(Mode::global, {{3}, {5}}, {{length}});
  // Windows of one cell, on pixels of a blocked layout.
  layers.push_back({op, Layout::channels_last, Mode::window, 2, 4, {{5, 1, 2}, {2 * length + 15, 1, 2}}});
  // Whole columns, and whole rows.
  add(Mode::window, {{3, 3}, {2, 1}}, {{5, 5}, {length, 1}});
  add(Mode::window, {{2, 1}, {3, 3}}, {{3, 1}, {length, length}});
  // Pixels that fill whole vectors only in groups, the last of which is short.
  if (length == 1) layers.push_back({op, Layout::channels_last, Mode::global, 2, 12, {{17}, {17}}});
  // Pixels a multiple of 1 KiB apart.
  for (const Axis& axis : {Axis{3, 3, 1, 1, 1}, Axis{3, 2, 1, 0, 1}, Axis{4, 2, 1, 1, 1}, Axis{5, 2, 1}}) {
    if (length == 1) layers.push_back({op, Layout::channels_last, Mode::window, 1, 1024, {axis, axis}});
  }
  // Enough channels for several passes of the widest vectors, and for a few single ones after those.
  if (length % 8 == 1) layers.push_back({op, Layout::channels_last, Mode::global, 1, 256 + length, {{3}, {13}}});
  // Runs of many of the widest vectors, in planes that fill their lanes or leave some over, and of narrow pixels.
  if (length % 16 == 1) {
    layers.push_back({op, Layout::channels_first, Mode::global, 1, 63 + length, {{256 + 5 * length}}});
    layers.push_back({op, Layout::channels_last, Mode::global, 4, 3, {{40}, {90 + length}}});
    layers.push_back({op, Layout::channels_last, Mode::global, 4, 7, {{150 + length}}});
  }
  // Pixels that a sweep holds in registers, up to a vector more than it can, in a window of several sweeps.
  if (length % 2 == 1) layers.push_back({op, Layout::channels_last, Mode::global, 1, 20 + 4 * length, {{17}, {17}}});
  // More cells to a window than 16 bits can sum, on rows that end at every lane.
  layers.push_back({op, Layout::channels_first, Mode::window, 1, 1, {{3, 9, 1, 4, 4}, {63 + length, 29, 1, 14, 14}}});
  // Many pixels, each far from the last.
  if (length == 1) layers.push_back({op, Layout::channels_last, Mode::global, 1, 1089, {{9}, {9}}});
  // Enough channels to repay a list of taps.
  if (length % 8 == 1)
    layers.push_back({op, Layout::channels_last, Mode::window, 1, 960 + length, {{4, 3, 3, 1, 1}, {7, 3, 3, 1, 1}}});
  // Enough channels and rows to repay the tile of a pair of rows.
  if (length % 8 == 1)
    layers.push_back({op, Layout::channels_last, Mode::window, 1, 512 + length, {{9, 3, 2, 1, 1}, {4, 3, 2, 1, 1}}});
  // Enough channels to repay a ring of columns.
  if (length % 8 == 1)
    layers.push_back({op, Layout::channels_last, Mode::window, 1, 256 + length, {{5, 5, 2, 2, 2}, {7, 5, 2, 2, 1}}});
  // Pixels that fit the registers, in a row that repays reading them in order.
  if (length % 8 == 1) layers.push_back({op, Layout::channels_last, Mode::window, 1, 31 + length, {{80, 5, 5, 2, 2}}});
  // Deep windows on rows that are long enough for a pair of rows.
  if (length % 8 == 1) {
    layers.push_back({op,
                      Layout::channels_last,
                      Mode::window,
                      1,
                      64 + length,
                      {{3, 3, 2, 1, 1}, {4, 3, 2, 1, 1}, {13, 3, 2, 1, 1}}});
  }
  // Bins that share one cell each, which are planned as windows.
  add(Mode::adaptive, {{5, 1, 1, 0, 0, 1, 2}, {7, 1, 1, 0, 0, 1, 3}},
      {{2, 1, 1, 0, 0, 1, 3}, {2 * length + 1, 1, 1, 0, 0, 1, length}});
  // Uneven bins, of several sizes and of one.
  add(Mode::adaptive, {{5, 1, 1, 0, 0, 1, 3}, {6, 1, 1, 0, 0, 1, 4}},
      {{6, 1, 1, 0, 0, 1, 4}, {2 * length + 2, 1, 1, 0, 0, 1, length}});
  // Tall dilated windows on many narrow planes.
  if (length % 32 == 0)
    layers.push_back(
        {op, Layout::channels_first, Mode::window, 1, 4 * length, {{24, 8, 1, 0, 0, 2}, {3, 2, 1, 0, 0, 2}}});
  // Uneven bins on small volumes.
  const Axis fifths{7, 1, 1, 0, 0, 1, 5};
  const std::vector<Axis> oblong = {{6, 1, 1, 0, 0, 1, 4}, {5, 1, 1, 0, 0, 1, 3}, {10, 1, 1, 0, 0, 1, 4}};
  if (length % 16 == 1) {
    layers.push_back({op, Layout::channels_first, Mode::adaptive, 1, 8 + length / 16, {fifths, fifths, fifths}});
    layers.push_back({op, Layout::channels_first, Mode::adaptive, 1, 8 + length / 16, oblong});
  }
  // Uneven bins whose rows are long.
  const std::vector<Axis> thirds = {{5, 1, 1, 0, 0, 1, 3}, {9 * length + 2, 1, 1, 0, 0, 1, 3}};
  layers.push_back({op, Layout::channels_first, Mode::adaptive, 1, 2, thirds});
  return layers;
}

}  // namespace nnpool::testing
