#include "limits/workload.hpp"

#include <algorithm>
#include <sstream>

#include "cases/layer_file.hpp"

namespace nnpool::bench {
namespace {

using testing::Axis;
using testing::Mode;

std::string joined(const Dims& sizes) {
  std::string text;
  for (const std::int64_t size : sizes) text += (text.empty() ? "" : "x") + std::to_string(size);
  return text;
}

const char* layout_name(Layout layout) { return layout == Layout::channels_first ? "first" : "last"; }

std::string geometry_text(const testing::Layer& layer) {
  if (layer.mode == Mode::global) return "global";
  if (layer.mode == Mode::adaptive) return "bins" + joined(layer.each(&Axis::output));
  const auto any = [&](auto holds) { return std::any_of(layer.axes.begin(), layer.axes.end(), holds); };
  std::string text = "k" + joined(layer.each(&Axis::kernel)) + " s" + joined(layer.each(&Axis::stride));
  if (any([](const Axis& axis) { return axis.dilation > 1; })) text += " d" + joined(layer.each(&Axis::dilation));
  if (any([](const Axis& axis) { return axis.pad_begin + axis.pad_end > 0; })) {
    text += " p" + joined(layer.each(&Axis::pad_begin));
    if (layer.each(&Axis::pad_begin) != layer.each(&Axis::pad_end)) text += "," + joined(layer.each(&Axis::pad_end));
  }
  if (layer.auto_pad == AutoPad::same_upper || layer.auto_pad == AutoPad::same_lower) text += " same";
  return layer.ceil_mode ? text + " ceil" : text;
}

}  // namespace

std::string Workload::label() const {
  constexpr const char* kOps[] = {"max", "average", "sum", "l", "min"};
  constexpr const char* kConventions[] = {"", " tflite", " tflite_mean", " onnxruntime", " pytorch"};
  std::ostringstream text;
  text << set << '/' << group << (name.empty() ? "" : " ") << name << ' ' << type->name
       << (layer.float_output ? "_to_f32 " : " ") << layout_name(layer.layout) << ' '
       << kOps[static_cast<int>(layer.op)];
  if (layer.op == Op::lp) text << layer.p << (layer.lp_mean ? "_mean" : "");
  text << ' ' << joined(layer.input_shape()) << ' ' << geometry_text(layer);
  if (layer.count_padding && layer.op == Op::average) text << " count_padding";
  if (layer.is_clamped()) text << " clamp";
  if (layer.input_quantization.scale != layer.output_quantization.scale) text << " requantised";
  text << kConventions[static_cast<int>(layer.convention)];
  if (layer.input_strides.size() > 0) text << " strides" << joined(layer.input_strides);
  text << (with_indices ? " indices" : "") << (with_nan ? " nan" : "");
  return text.str();
}

std::vector<Workload> workloads_of(const std::vector<tools::Layer>& layers, const std::string& set) {
  std::vector<Workload> workloads;
  for (const tools::Layer& written : layers) {
    for (const tools::Layer& form : tools::in_every_form(written)) {
      workloads.push_back({set, layout_name(form.layout), form.type, testing::layer_of(form.descriptor())});
      workloads.back().layer.float_output = form.float_output;
      workloads.back().name = form.name;
    }
  }
  return workloads;
}

}  // namespace nnpool::bench
