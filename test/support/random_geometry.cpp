#include <algorithm>

#include "nnpool/testing/reference_geometry.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

// Vectors hold 4 to 32 lanes, and loops are unrolled by up to 4.
std::int64_t lane_count(Random& random) {
  if (random.one_in(3)) return random.between(1, 20);
  if (random.one_in(2)) return random.between(1, random.pick({40, 70, 170}));
  const std::int64_t tile = random.pick({4, 8, 16, 32, 64});
  const std::int64_t tiles = random.between(1, 4);
  return tile * tiles + random.between(-1, 1);
}

// Near the counts of taps at which an accumulator widens or a block of a float sum ends.
std::int64_t tap_count(Random& random) {
  if (random.one_in(2)) return lane_count(random);
  if (random.one_in(3)) return random.between(100, random.pick({1200, 9000, 70000}));
  const std::int64_t edge = random.pick({32, 128, 256, 256, 512, 1024, 1024, 2048, 32768});
  return edge + random.between(-1, 2);
}

std::size_t draw_rank(Random& random) { return random.pick<std::size_t>({1, 2, 2, 2, 3}); }

// The contiguous axis gets a length near a vector's, and the others stay short.
void draw_sizes(Random& random, Layer& layer) {
  layer.channels = random.between(1, 5);
  for (Axis& axis : layer.axes) {
    const std::int64_t least = std::max<std::int64_t>(1, axis.kernel - axis.pad_begin - axis.pad_end);
    axis.size = least + random.between(0, random.pick({2, 6, 14}));
  }
  const bool few_channels = layer.layout == Layout::channels_first || random.one_in(4);
  if (few_channels) layer.axes.back().size += lane_count(random) - 1;
  if (!few_channels || random.one_in(5)) layer.channels = lane_count(random);
}

void draw_any_window(Random& random, Layer& layer) {
  const bool dilated = random.one_in(3);
  for (Axis& axis : layer.axes) {
    axis.kernel = random.between(1, random.pick({3, 5, 9}));
    axis.stride = random.between(1, random.pick({2, 4, 7}));
    axis.dilation = dilated ? random.between(1, 4) : 1;
    const std::int64_t reach = axis.dilation * (axis.kernel - 1) + (random.one_in(20) ? 1 : 0);
    axis.pad_begin = random.one_in(3) ? 0 : random.between(0, reach);
    axis.pad_end = random.one_in(3) ? 0 : random.between(0, reach);
  }
  draw_sizes(random, layer);
}

void draw_small_window(Random& random, Layer& layer) {
  const std::int64_t kernel = random.pick({1, 2, 2, 3, 3, 3, 3});
  const std::int64_t stride = random.pick({1, 1, 2, 2, 2, 3});
  const bool uneven = random.one_in(3);
  const std::int64_t padding = random.between(0, kernel / 2);
  for (Axis& axis : layer.axes) {
    axis = {1, kernel, stride, padding, padding};
    if (uneven) axis.pad_begin = random.between(0, kernel - 1);
    if (uneven) axis.pad_end = random.between(0, kernel - 1);
  }
  if (layer.axes.size() > 1 && random.one_in(5)) layer.axes.front() = {1, random.between(1, 3), random.between(1, 2)};
  draw_sizes(random, layer);
}

// The square windows of real networks, which have kernels of their own, on planes of a few rows or of many.
void draw_network_window(Random& random, Layer& layer) {
  layer.op = random.pick({Op::max, Op::max, Op::average, Op::average, Op::min});
  layer.axes.resize(random.pick<std::size_t>({2, 2, 2, 3}));
  const Axis window = random.pick<Axis>({{1, 1, 2},
                                         {1, 2, 1, 0, 1},
                                         {1, 2, 2},
                                         {1, 3, 1, 1, 1},
                                         {1, 3, 1, 1, 1},
                                         {1, 3, 1},
                                         {1, 3, 2, 1, 1},
                                         {1, 3, 2, 0, 1},
                                         {1, 3, 2},
                                         {1, 5, 1, 2, 2}});
  std::fill(layer.axes.begin(), layer.axes.end(), window);
  const bool channels_last = layer.layout == Layout::channels_last;
  layer.channels =
      channels_last ? random.between(2, random.pick({6, 80, 80, 80})) : random.between(1, random.pick({3, 12, 60}));
  for (Axis& axis : layer.axes) axis.size = random.between(2, random.pick({5, 9, channels_last ? 20 : 120}));
  if (!random.one_in(6)) return;
  // The last layers of a network: many channels, on small planes.
  layer.channels = channels_last ? 256 * random.between(1, 5) : lane_count(random);
  for (Axis& axis : layer.axes) axis.size = random.between(2, channels_last ? 4 : 11);
}

void draw_large_sliding_window(Random& random, Layer& layer) {
  if (!random.one_in(4)) layer.op = random.pick({Op::max, Op::max, Op::min});
  const std::int64_t side = random.between(4, random.pick({7, 13, 40}));
  for (Axis& axis : layer.axes) {
    axis.kernel = random.one_in(4) ? random.between(1, side) : side;
    axis.pad_begin = random.one_in(3) ? random.between(0, axis.kernel - 1) : axis.kernel / 2;
    axis.pad_end = random.one_in(3) ? random.between(0, axis.kernel - 1) : axis.kernel / 2;
  }
  if (layer.axes.size() == 3) layer.axes.front() = {1, random.between(1, 3)};
  draw_sizes(random, layer);
  if (random.one_in(4)) layer.axes.back().size += random.between(40, 200);
}

void draw_long_window(Random& random, Layer& layer) {
  draw_any_window(random, layer);
  Axis& axis = random.one_in(4) ? layer.axes.front() : layer.axes.back();
  axis = {1, tap_count(random)};
  axis.stride = random.between(1, random.pick<std::int64_t>({3, axis.kernel + 2}));
  if (random.one_in(2)) axis.pad_begin = random.between(0, axis.kernel - 1);
  if (random.one_in(2)) axis.pad_end = random.between(0, axis.kernel - 1);
  axis.size =
      std::max<std::int64_t>(1, axis.kernel - axis.pad_begin - axis.pad_end) + random.between(0, 4 * axis.stride);
}

void draw_global(Random& random, Layer& layer) {
  layer.mode = Mode::global;
  layer.channels = random.one_in(4) ? random.between(1, 4) : lane_count(random);
  for (Axis& axis : layer.axes) axis.size = random.between(1, random.pick({1, 4, 16}));
  if (layer.axes.size() == 1 || random.one_in(3)) layer.axes.back().size = tap_count(random);
  if (random.one_in(6)) {
    layer.mode = Mode::window;
    for (Axis& axis : layer.axes) axis.kernel = axis.size;
  }
}

void draw_adaptive(Random& random, Layer& layer) {
  layer.mode = Mode::adaptive;
  draw_sizes(random, layer);
  const bool even = random.one_in(4);
  for (Axis& axis : layer.axes) {
    axis.output = random.between(1, random.pick<std::int64_t>({3, 7, axis.size, 2 * axis.size + 1}));
    if (even) axis.size = axis.output * random.between(1, 4);
  }
}

// One dimension grows past what a stack tile of 24 KiB holds, or past one work item.
void stretch(Random& random, Layer& layer) {
  std::int64_t* const length =
      random.pick({&layer.channels, &layer.axes.back().size, &layer.axes.back().size, &layer.axes.front().size});
  const std::int64_t edge = random.pick({256, 512, 1024, 2048, 3072, 4096, 6144, 8192, 12288, 24576});
  *length = std::max(*length, random.one_in(2) ? edge + random.between(-3, 3) : random.between(edge / 4, edge));
}

// Halves one dimension at a time. The longest is seldom chosen, since it is the one that the draw was made for.
void shrink(Random& random, Layer& layer, std::int64_t budget) {
  std::vector<std::int64_t*> lengths{&layer.batch, &layer.channels};
  for (Axis& axis : layer.axes) lengths.push_back(&axis.size);
  const std::int64_t* const longest =
      *std::max_element(lengths.begin(), lengths.end(), [](const auto* a, const auto* b) { return *a < *b; });
  for (int attempt = 0; attempt < 200 && cost_of(layer) > static_cast<double>(budget); ++attempt) {
    std::int64_t* const length = lengths[random.bits() % lengths.size()];
    if (length != longest || random.one_in(8)) *length = (*length + 1) / 2;
  }
}

void draw_output_rule(Random& random, Layer& layer) {
  layer.ceil_mode = random.one_in(4);
  if (random.one_in(8)) layer.auto_pad = random.pick({AutoPad::valid, AutoPad::same_upper, AutoPad::same_lower});
  if (!random.one_in(10)) return;
  for (Axis& axis : layer.axes) {
    axis.output = std::max<std::int64_t>(1, resolve(layer, axis).output + random.between(-2, 1));
  }
}

// Windows of padding alone come at either end of an axis, or where a dilation steps over the whole input.
void add_empty_windows(Random& random, Layer& layer) {
  layer.auto_pad = AutoPad::none;
  layer.empty_value = 0;
  for (Axis& axis : layer.axes) {
    if (axis.size < 12 && axis.kernel < 12 && random.one_in(4)) axis.dilation = axis.size + random.between(1, 3);
    const std::int64_t extent = axis.dilation * (axis.kernel - 1) + 1;
    if (random.one_in(2)) axis.pad_begin = random.between(extent - 1, extent + 2 * axis.stride);
    if (random.one_in(2)) axis.pad_end = random.between(extent - 1, extent + 2 * axis.stride);
    if (axis.output != 0) axis.output += random.between(0, 3);
  }
}

}  // namespace

double cost_of(const Layer& layer) {
  double visits = static_cast<double>(layer.batch) * static_cast<double>(layer.channels);
  double inputs = visits;
  double outputs = visits;
  for (const Axis& given : layer.axes) {
    const Axis axis = resolve(layer, given);
    const std::int64_t count = std::max<std::int64_t>(axis.output, 1);
    const std::int64_t cells = layer.mode == Mode::window ? axis.kernel : axis.size / count + 2;
    visits *= static_cast<double>(count) * static_cast<double>(std::min(cells, axis.size));
    inputs *= static_cast<double>(axis.size);
    outputs *= static_cast<double>(count);
  }
  // Checking an output takes as long as visiting several cells.
  return std::max(inputs, visits + 8 * outputs);
}

Layer draw_geometry(Random& random, std::int64_t budget) {
  while (true) {
    Layer layer;
    layer.op = random.pick(
        {Op::max, Op::max, Op::max, Op::average, Op::average, Op::average, Op::sum, Op::lp, Op::min, Op::min});
    layer.layout = random.pick({Layout::channels_first, Layout::channels_last});
    layer.batch = random.pick({1, 1, 1, 2, 3});
    layer.axes.resize(draw_rank(random));
    random.pick({draw_any_window, draw_any_window, draw_small_window, draw_small_window, draw_small_window,
                 draw_network_window, draw_network_window, draw_network_window, draw_large_sliding_window,
                 draw_long_window, draw_global, draw_global, draw_adaptive})(random, layer);
    if (random.one_in(10)) stretch(random, layer);
    shrink(random, layer, budget);
    if (layer.mode == Mode::window) draw_output_rule(random, layer);
    if (layer.mode == Mode::window && random.one_in(10)) add_empty_windows(random, layer);
    if (cost_of(layer) <= static_cast<double>(budget)) return layer;
  }
}

}  // namespace nnpool::testing
