#include "limits/workload.hpp"

namespace nnpool::bench {

std::vector<Workload> cliff_workloads() {
  constexpr Layout kFirst = Layout::channels_first;
  constexpr Layout kLast = Layout::channels_last;
  std::vector<Workload> workloads;
  const auto add = [&](const char* group, const char* type, const Descriptor& descriptor) -> Workload& {
    return workloads.emplace_back(
        Workload{"cliffs", group, &tools::data_type_named(type), testing::layer_of(descriptor)});
  };

  // ncnn rounds a plane of 49 floats up to 52. The dense layer is there to be compared with.
  Descriptor branch(Op::max, kFirst, {1, 832, 7, 7});
  add("dense", "f32", branch.window(Window({3, 3}).padding({1, 1}, {1, 1})));
  add("view", "f32", branch.input_strides({832 * 52, 52, 7, 1}));

  add("gem", "f32", Descriptor(Op::lp, kFirst, {1, 2048, 7, 7}).global().lp(3, true));
  add("adaptive", "f32", Descriptor(Op::average, kFirst, {1, 768, 16, 16}).adaptive({3, 3}));
  add("adaptive", "f32", Descriptor(Op::average, kLast, {1, 480, 640, 3}).adaptive({299, 299}));
  const Window stem = Window({3, 3}).stride({2, 2}).padding({1, 1}, {1, 1});
  add("nan", "f32", Descriptor(Op::max, kLast, {1, 112, 112, 64}).window(stem)).with_nan = true;
  const Window halves = Window({2, 2}).stride({2, 2});
  add("indices", "f32", Descriptor(Op::max, kFirst, {1, 64, 224, 224}).window(halves)).with_indices = true;

  // The padding keeps the size, so that the window of 5 has as many outputs.
  const auto add_large = [&](const char* type, Op op, Layout layout, const Dims& shape, const Dims& kernel) {
    add(kLargeGroup, type, Descriptor(op, layout, shape).window(Window(kernel).auto_pad(AutoPad::same_upper)));
  };
  add_large("u8", Op::average, kFirst, {1, 1, 352, 352}, {16, 16});
  add_large("u8", Op::average, kFirst, {1, 1, 352, 352}, {17, 17});
  add_large("f32", Op::max, kLast, {1, 1024, 1024, 3}, {99, 99});
  add_large("f32", Op::max, kLast, {1, 1024, 1024, 3}, {769, 769});
  add_large("f32", Op::max, kFirst, {1, 3, 1024, 1024}, {99, 99});
  add_large("f32", Op::average, kFirst, {1, 1, 720, 1280}, {384, 384});
  add_large("f32", Op::average, kLast, {1, 400, 400, 32}, {384, 384});
  add_large("f32", Op::max, kFirst, {1, 1, 100, 100, 100}, {32, 32, 32});
  add_large("f32", Op::max, kFirst, {1, 1, 160'000}, {1601});
  add_large("f32", Op::average, kFirst, {1, 1, 160'000}, {1601});
  add_large("f32", Op::average, kFirst, {1, 1, 160'000}, {10'001});
  add_large("f32", Op::max, kFirst, {1, 1, 1024, 1024}, {385, 385});
  workloads.back().with_indices = true;
  return workloads;
}

}  // namespace nnpool::bench
