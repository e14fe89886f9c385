// Tensors and windows too large for 32-bit offsets, for narrow accumulators, or for a plain float sum.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/guarded_buffer.hpp>
#include <nnpool/testing/reference.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

constexpr std::int64_t kTwoTo24 = std::int64_t{1} << 24;

// Any number of copies of one value, in the memory of one block: the same file is mapped again and again.
class ConstantTensor {
 public:
  ConstantTensor(const ElementType& type, double value, std::int64_t count)
      : bytes_((static_cast<std::size_t>(count) * type.bytes / kBlock + 1) * kBlock, Guard::before) {
    std::vector<unsigned char> block(kBlock);
    for (std::size_t at = 0; at < kBlock; at += type.bytes) type.store(&block[at], value);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    bool good = file && std::fwrite(block.data(), kBlock, 1, file.get()) == 1 && std::fflush(file.get()) == 0;
    for (std::size_t at = 0; good && at < bytes_.size(); at += kBlock) {
      good = mmap(bytes_.data() + at, kBlock, PROT_READ, MAP_SHARED | MAP_FIXED, fileno(file.get()), 0) != MAP_FAILED;
    }
    if (!good) throw std::system_error(errno, std::generic_category(), "mapping a constant tensor");
  }

  const void* data() const { return bytes_.data(); }

 private:
  static constexpr std::size_t kBlock = 1 << 20;
  GuardedBytes bytes_;
};

// The mean of equal values is that value, and so is the root of the mean of their squares, less its sign.
void expect_constant(const Layer& layer, const TestedType& type, const ConstantTensor& input, double want,
                     const std::vector<Isa>& isas = available_isas()) {
  for (const Isa isa : isas) {
    const Subject plan = type.plan(layer.descriptor(), isa);
    ASSERT_TRUE(plan.status) << plan.status.message();
    const GuardedBytes output(static_cast<std::size_t>(plan.output_shape.elements()) * type.bytes, Guard::after);
    plan.run(input.data(), output.data(), nullptr, nullptr);
    for (std::size_t at = 0; at < output.size(); at += type.bytes) {
      ASSERT_NEAR(type.load(output.data() + at), want, type.is_float() ? want * kPromisedError : 0)
          << describe(layer) << ", kernel " << plan.kernel << " on " << isa_name(isa);
    }
  }
}

double farthest_from_zero(const ElementType& type) { return type.lowest == 0 ? type.highest : type.lowest; }

NNPOOL_TYPED_SUITE(LargeIntegerSums, integers);

TEST_P(LargeIntegerSums, APlaneOf4200By4200) {
  const double value = farthest_from_zero(type());
  const auto wide = static_cast<std::int64_t>(32 / type().bytes);
  const ConstantTensor input(type(), value, wide * 4200 * 4200);
  Layer layer{Op::average, Layout::channels_first, Mode::global, 1, 2, {{4200}, {4200}}};
  for (const Convention convention : {Convention::exact, Convention::tflite, Convention::tflite_mean}) {
    layer.convention = convention;
    expect_constant(layer, type(), input, value);
  }
  layer.layout = Layout::channels_last;
  layer.convention = Convention::exact;
  for (const std::int64_t channels : {std::int64_t{3}, wide}) {
    layer.channels = channels;
    expect_constant(layer, type(), input, value);
  }
}

TEST(LargeFloatSums, TwoToThe24TenthsAverageToATenth) {
  const TestedType& type = tested_type("f32");
  const ConstantTensor input(type, 0.1F, 9 * (kTwoTo24 + 8192));
  const std::vector<std::vector<Axis>> planes = {{{kTwoTo24, kTwoTo24}}, {{4097, 4096, 2}, {4097, 4096, 2}}};
  for (const Layout layout : kLayouts) {
    for (const std::int64_t channels : {1, 9}) {
      if (layout == Layout::channels_first && channels > 1) continue;
      expect_constant({Op::average, layout, Mode::global, 1, channels, {{4096}, {4096}}}, type, input, 0.1F);
      for (const std::vector<Axis>& axes : planes) {
        expect_constant({Op::average, layout, Mode::window, 1, channels, axes}, type, input, 0.1F);
      }
    }
  }
  // The window is a column, so each tap is a row of its own.
  expect_constant({Op::average, Layout::channels_first, Mode::window, 1, 1, {{kTwoTo24, kTwoTo24}, {3}}}, type, input,
                  0.1F);
}

// The input is zero, and takes no memory, but for its end. The last outputs are compared with the reference.
void expect_last_outputs(const Layer& layer, const TestedType& type, bool with_indices) {
  const Dims shape = reference_shape(layer);
  const auto inputs = static_cast<std::size_t>(layer.input_shape().elements());
  const auto outputs = static_cast<std::size_t>(shape.elements());
  const GuardedBytes input(inputs * type.bytes, Guard::after);
  Random random(1);
  for (std::size_t i = inputs - 300000; i < inputs; ++i) {
    type.store(input.data() + i * type.bytes, i + 1 == inputs ? 127 : static_cast<double>(random.between(1, 126)));
  }
  const Reference reference(layer, type, input.data());
  const bool channels_first = layer.layout == Layout::channels_first;
  for (const Isa isa : available_isas()) {
    const Subject plan = type.plan(layer.descriptor(), isa);
    ASSERT_TRUE(plan.status) << plan.status.message();
    const GuardedBytes output(outputs * type.bytes, Guard::after);
    const GuardedBuffer<std::int64_t> indices(outputs, Guard::after);
    const bool is_huge = layer.input_shape().elements() > 4 * kTwoTo24;
    const Range last{is_huge ? plan.work_items - plan.work_items / 20000 - 1 : 0, plan.work_items};
    plan.run(input.data(), output.data(), with_indices ? indices.data() : nullptr, &last);
    for (std::size_t i = outputs - std::min<std::size_t>(outputs, 100); i < outputs; ++i) {
      const Dims place = coordinate_of(shape, static_cast<std::int64_t>(i));
      Reference::Position position{};
      std::copy_n(place.begin() + (channels_first ? 2 : 1), layer.axes.size(), position.end() - layer.axes.size());
      const Expected want = reference.at(place[0], place[channels_first ? 1 : place.size() - 1], position);
      const double got = type.load(output.data() + i * type.bytes);
      ASSERT_TRUE(want.accepts(got) && (!with_indices || indices[i] == want.index))
          << describe(layer) << ", kernel " << plan.kernel << " on " << isa_name(isa) << " at " << describe(place)
          << ": " << got << " from " << indices[i] << ", not " << want.value << " from " << want.index.value_or(-1);
    }
  }
}

// A float cannot hold these positions.
TEST(LargeTensors, AnAxisOfTwoToThe24AndTwoCells) {
  constexpr std::int64_t kCells = kTwoTo24 + 2;
  for (const char* const name : {"f32", "s8"}) {
    const auto expect = [&](Op op, Mode mode, const Axis& axis) {
      expect_last_outputs({op, Layout::channels_first, mode, 1, 1, {axis}}, tested_type(name), op == Op::max);
    };
    expect(Op::max, Mode::global, {kCells});
    expect(Op::max, Mode::window, {kCells, 3, 97, 0, 0, 1, (kCells - 1) / 97 + 1});
    expect(Op::average, Mode::window, {kCells, 2, 2});
    expect(Op::average, Mode::adaptive, {kCells, 1, 1, 0, 0, 1, 1000003});
  }
}

// Kernels that prefetch take other loops here.
TEST(LargeTensors, ThatOutgrowTheCaches) {
  for (const Op op : {Op::max, Op::average}) {
    for (const Axis& window : {Axis{281, 3, 1, 1, 1}, Axis{281, 3, 2, 1, 1}, Axis{281, 5, 1, 2, 2}}) {
      expect_last_outputs({op, Layout::channels_last, Mode::window, 1, 40, {window, window}}, tested_type("f32"),
                          false);
    }
  }
}

NNPOOL_TYPED_SUITE(LargeWindows, any);

TEST_P(LargeWindows, OfMillionsOfCells) {
  Layer layer{Op::lp, Layout::channels_first, Mode::window, 1, 1, {{2051, 2050, 1, 1}, {2049, 2049}}};
  layer.lp_mean = true;
  EXPECT_EQ(compare(layer, type()), "");
  Conditions conditions;
  conditions.indices = true;
  EXPECT_EQ(compare({Op::max, Layout::channels_last, Mode::window, 1, 2, {{1100, 1100}, {1001, 1000, 2}}}, type(),
                    conditions),
            "");
}

#if PTRDIFF_MAX > INT32_MAX
TEST(LargeTensors, OfOverTwoToThe32Elements) {
  for (const char* const name : {"f32", "u8"}) {
    for (const Axis& window : {Axis{0, 2, 2}, Axis{0, 3, 1, 1, 1}, Axis{0, 5, 1, 2, 2}}) {
      const auto plane = [&](std::int64_t height, std::int64_t width) {
        std::vector<Axis> axes{window, window};
        axes[0].size = height;
        axes[1].size = width;
        return axes;
      };
      for (const Op op : {Op::max, Op::average}) {
        const std::vector<Layer> layers = {{op, Layout::channels_first, Mode::window, 1, 1, plane(66000, 66000)},
                                           {op, Layout::channels_first, Mode::window, 70000, 64, plane(32, 32)},
                                           {op, Layout::channels_last, Mode::window, 1, 40, plane(110000, 1000)}};
        for (Layer layer : layers) {
          layer.index_base = IndexBase::tensor;
          expect_last_outputs(layer, tested_type(name), false);
          if (op == Op::max && window.kernel == 2) expect_last_outputs(layer, tested_type(name), true);
        }
      }
    }
    expect_last_outputs({Op::average, Layout::channels_last, Mode::global, 700000, 128, {{7}, {7}}}, tested_type(name),
                        false);
  }
}

// The largest window that is accepted, with the largest squares: their sum needs 63 bits.
TEST(LargeTensors, AWindowOfTwoToThe31LessOneCells) {
  const TestedType& type = tested_type("s16");
  const ConstantTensor input(type, type.lowest, INT32_MAX);
  Layer layer{Op::average, Layout::channels_first, Mode::global, 1, 1, {{INT32_MAX}}};
  expect_constant(layer, type, input, type.lowest, {best_isa()});
  layer.op = Op::lp;
  layer.lp_mean = true;
  layer.input_quantization = {1, 32767};
  layer.output_quantization = {1, -32768};
  expect_constant(layer, type, input, type.highest, {Isa::scalar});
}
#endif

}  // namespace
}  // namespace nnpool::testing
