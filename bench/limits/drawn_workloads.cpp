// Draws a stage of an imaginary network, then a way to pool it, then the option that names the layer's group.

#include <algorithm>
#include <nnpool/testing/reference_geometry.hpp>
#include <random>

#include "limits/workload.hpp"

namespace nnpool::bench {
namespace {

using testing::Axis;
using testing::Layer;
using testing::Mode;

// The standard's distributions differ between libraries, so only the engine is used. For the same reason, no expression
// below draws twice in an unspecified order.
class Draw {
 public:
  explicit Draw(std::uint64_t seed) : engine_(seed) {}

  std::int64_t from_to(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool one_in(std::int64_t count) { return from_to(1, count) == 1; }
  template <class Value>
  Value one_of(const std::vector<Value>& values) {
    return values[static_cast<std::size_t>(engine_() % values.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// Each stage of a network halves the sides of a sequence, an image or a clip, and about doubles the channels.
void draw_stage(Draw& draw, Layer& layer) {
  const std::int64_t shrink = std::int64_t{1} << draw.from_to(1, 5);
  const auto side = [&](std::int64_t at_input) { return Axis{(at_input + shrink - 1) / shrink}; };
  const std::int64_t multiple = draw.one_in(6) ? 2 : 8;
  layer.channels = draw.one_in(25) ? 3 : std::max<std::int64_t>(draw.from_to(3, 48) * shrink / multiple, 1) * multiple;
  const std::int64_t kind = draw.from_to(1, 8);
  if (kind == 1) {
    layer.axes = {side(draw.from_to(1000, 8000))};
  } else if (kind == 2) {
    const Axis frame = side(draw.one_of<std::int64_t>({96, 112, 160, 224}));
    layer.axes = {Axis{std::int64_t{2} << draw.from_to(0, 3)}, frame, frame};
  } else {
    const auto height =
        draw.one_of<std::int64_t>({96, 128, 160, 192, 224, 224, 256, 299, 320, 384, 416, 512, 608, 640});
    layer.axes = {side(height), side(draw.one_in(4) ? height * draw.from_to(4, 8) / 3 : height)};
  }
}

// Half the windows have the usual sizes of 2 and 3. A window tiles its input, keeps its size, or halves it.
void draw_window(Draw& draw, Layer& layer) {
  const bool is_usual = layer.axes.size() == 3 || draw.one_in(2);
  const std::int64_t kernel =
      is_usual ? draw.from_to(2, 3) : draw.one_of<std::int64_t>({2, 3, 4, 5, 5, 6, 7, 8, 9, 13});
  const auto stride = draw.one_of<std::int64_t>({kernel, kernel % 2 == 0 ? kernel : 1, 1, 2, 2});
  const std::int64_t dilation = kernel == 3 && draw.one_in(15) ? 2 : 1;
  const std::int64_t padding = stride == kernel || draw.one_in(4) ? 0 : dilation * (kernel - 1) / 2;
  for (Axis& axis : layer.axes) axis = {axis.size, kernel, stride, padding, padding, dilation};
  // Video, audio and text recognition often leave an axis alone.
  if (layer.axes.size() > 1 && draw.one_in(7)) {
    Axis& axis = layer.axes.size() == 3 || draw.one_in(2) ? layer.axes.front() : layer.axes.back();
    axis = {axis.size};
  }
  layer.ceil_mode = stride > 1 && draw.one_in(6);
  layer.count_padding = padding > 0 && layer.op == Op::average && draw.one_in(2);
}

void draw_pooling(Draw& draw, Layer& layer) {
  layer.op = draw.one_in(2) ? Op::max : Op::average;
  layer.mode = draw.one_in(4) ? Mode::global : draw.one_in(8) ? Mode::adaptive : Mode::window;
  if (layer.mode == Mode::window) draw_window(draw, layer);
  if (layer.mode != Mode::adaptive) return;
  const std::int64_t bins = draw.from_to(2, 7);
  for (Axis& axis : layer.axes) axis.output = std::min(bins, axis.size);
}

// Each of the next functions adds one group's option to a plain layer.

void leave_plain(Draw& /*draw*/, Workload& /*workload*/) {}

void block_channels(Draw& draw, Workload& workload) {
  const auto block = draw.one_of<std::int64_t>({4, 8, 16});
  workload.layer.batch = (workload.layer.channels + block - 1) / block;
  workload.layer.channels = block;
}

void add_clamp(Draw& /*draw*/, Workload& workload) {
  workload.layer.clamp_min = 0;
  workload.layer.clamp_max = workload.type->is_float() ? 6 : 100;
}

void requantise(Draw& draw, Workload& workload) {
  workload.layer.input_quantization = {0.04F, 7};
  workload.layer.output_quantization = {draw.one_of<float>({0.013F, 0.029F, 0.055F}), 2};
}

void add_convention(Draw& draw, Workload& workload) {
  Layer& layer = workload.layer;
  layer.op = Op::average;
  layer.input_quantization = layer.output_quantization = {0.04F, 7};
  layer.convention = draw.one_of<Convention>(
      {Convention::tflite, Convention::tflite_mean, Convention::onnxruntime, Convention::pytorch});
}

// The view is a crop of wider rows, a slice of more channels, or planes that are padded to a multiple of 16 elements.
void make_view(Draw& draw, Workload& workload) {
  Layer whole = workload.layer;
  const bool is_crop = draw.one_in(3);
  if (is_crop) whole.axes.back().size += draw.from_to(1, 8);
  if (!is_crop && whole.layout == Layout::channels_last) whole.channels *= draw.from_to(2, 3);
  const Dims dense = testing::strides_of(whole.input_shape());
  tools::Sizes strides(dense.begin(), dense.end());
  if (!is_crop && whole.layout == Layout::channels_first) {
    strides[1] += 16 - strides[1] % 16;
    strides[0] = strides[1] * whole.channels;
  }
  workload.layer.input_strides = tools::to_dims(strides);
}

void add_nan(Draw& /*draw*/, Workload& workload) {
  workload.layer.op = Op::max;
  workload.with_nan = true;
}

void add_indices(Draw& /*draw*/, Workload& workload) {
  workload.layer.op = Op::max;
  workload.with_indices = true;
}

void make_l2(Draw& /*draw*/, Workload& workload) { workload.layer.op = Op::lp; }

void make_gem(Draw& /*draw*/, Workload& workload) {
  Layer& layer = workload.layer;
  layer.op = Op::lp;
  layer.mode = Mode::global;
  layer.p = 3;
  layer.lp_mean = true;
}

// Box filters and morphology slide a large window over a signal, a picture or a volume of few channels.
void enlarge_window(Draw& draw, Workload& workload) {
  struct Scale {
    std::size_t axes;
    std::int64_t side, least_radius, most_radius;
  };
  const auto scale = draw.one_of<Scale>({{1, 8000, 16, 400}, {2, 128, 7, 50}, {2, 160, 7, 25}, {3, 24, 3, 8}});
  const std::int64_t radius = draw.from_to(scale.least_radius, scale.most_radius);
  const Axis axis{draw.from_to(scale.side, scale.side * 5 / 4), 2 * radius + 1, 1, radius, radius};
  Layer& layer = workload.layer;
  layer = {layer.op,
           layer.layout,
           Mode::window,
           1,
           draw.one_of<std::int64_t>({1, 1, 3, 4, 8}),
           std::vector<Axis>(scale.axes, axis)};
}

// The input fits the second or third level of cache, no window is wider than it, and nnpool accepts the call.
bool is_plausible(const Workload& workload) {
  const Layer& layer = workload.layer;
  const std::int64_t bytes = layer.input_shape().elements() * static_cast<std::int64_t>(workload.type->bytes);
  const auto fits = [](const Axis& axis) { return axis.dilation * (axis.kernel - 1) < axis.size; };
  return bytes >= 8'000 && bytes <= 2'000'000 && std::all_of(layer.axes.begin(), layer.axes.end(), fits) &&
         workload.type->plan_and_discard(layer.descriptor());
}

struct Group {
  const char* name;
  std::size_t count;  // The group has this many layers of each type in each layout.
  std::vector<const char*> types;
  std::vector<Layout> layouts;
  void (*add_option)(Draw&, Workload&);
};

Workload draw_workload(Draw& draw, const Group& group, const char* type, Layout layout) {
  while (true) {
    Workload workload{"drawn", group.name, &tools::data_type_named(type), Layer{Op::max, layout}};
    draw_stage(draw, workload.layer);
    draw_pooling(draw, workload.layer);
    group.add_option(draw, workload);
    if (is_plausible(workload)) return workload;
  }
}

}  // namespace

std::vector<Workload> drawn_workloads(std::uint64_t seed) {
  const std::vector<const char*> every_type = {"f32", "f16", "bf16", "s8", "u8", "s16"};
  const std::vector<const char*> floats = {"f32", "f16", "bf16"};
  const std::vector<const char*> bytes = {"s8", "u8"};
  const std::vector<Layout> both = {Layout::channels_last, Layout::channels_first};
  const Group groups[] = {{"last", 24, every_type, {Layout::channels_last}, leave_plain},
                          {"first", 24, every_type, {Layout::channels_first}, leave_plain},
                          {"blocked", 24, every_type, {Layout::channels_last}, block_channels},
                          {"clamp", 4, every_type, both, add_clamp},
                          {"requantise", 12, bytes, both, requantise},
                          {"convention", 12, bytes, both, add_convention},
                          {"view", 4, every_type, both, make_view},
                          {"nan", 6, floats, both, add_nan},
                          {"indices", 4, every_type, both, add_indices},
                          {"l2", 6, floats, both, make_l2},
                          {"gem", 5, floats, both, make_gem},
                          {kLargeGroup, 2, every_type, both, enlarge_window}};
  Draw draw(seed);
  std::vector<Workload> workloads;
  for (const Group& group : groups) {
    for (const char* type : group.types) {
      for (const Layout layout : group.layouts) {
        for (std::size_t i = 0; i < group.count; ++i) workloads.push_back(draw_workload(draw, group, type, layout));
      }
    }
  }
  return workloads;
}

}  // namespace nnpool::bench
