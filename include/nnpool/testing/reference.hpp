// The scalar reference: plain loops in wide arithmetic, for every type, operation, mode and convention.
// It shares no geometry or rounding code with the library, and needs no test framework.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "nnpool/testing/describe.hpp"
#include "nnpool/testing/element_type.hpp"
#include "nnpool/testing/layer.hpp"
#include "nnpool/testing/reference_float.hpp"
#include "nnpool/testing/reference_geometry.hpp"
#include "nnpool/testing/reference_integer.hpp"

namespace nnpool::testing {

// The layer must be one that the library is meant to accept, with at least one output.
class Reference {
 public:
  using Position = std::array<std::int64_t, 3>;  // a layer with fewer axes has 0 for the outer ones

  // `mask` is that of run_masked, or null.
  Reference(Layer layer, const ElementType& type, const void* input, const Tolerance& tolerance = {},
            const std::uint8_t* mask = nullptr)
      : layer_(std::move(layer)),
        type_(type),
        output_type_(layer_.output_type(type)),
        input_(static_cast<const unsigned char*>(input)),
        mask_(mask),
        tolerance_(tolerance),
        steps_(layer_.layout, strides_of(layer_.input_shape(), layer_.input_strides)) {
    axes_.fill({1, 1, 1, 0, 0, 1, 1});
    const std::size_t rank = layer_.axes.size();
    for (std::size_t axis = 0; axis < rank; ++axis) axes_[3 - rank + axis] = resolve(layer_, layer_.axes[axis]);
  }

  Expected at(std::int64_t image, std::int64_t channel, const Position& output) const {
    return pool(image, channel, bin_at(output));
  }

  // Every output, in the order of a dense tensor.
  std::vector<Expected> all() const {
    return sample([] { return true; });
  }

  // The same, but it asks is_wanted() before each output, and lets the others be anything.
  template <class IsWanted>
  std::vector<Expected> sample(IsWanted is_wanted) const {
    const Dims shape = reference_shape(layer_);
    const Steps to(layer_.layout, strides_of(shape));
    std::vector<Expected> results(static_cast<std::size_t>(shape.elements()));
    const std::int64_t width = axes_[2].output;
    const std::int64_t height = axes_[1].output;
    for (std::int64_t cell = 0; cell < axes_[0].output * height * width; ++cell) {
      const Bin bin = bin_at({cell / width / height, cell / width % height, cell % width});
      for (std::int64_t image = 0; image < layer_.batch; ++image) {
        for (std::int64_t channel = 0; channel < layer_.channels; ++channel) {
          const std::int64_t place = image * to.batch + channel * to.channel + cell * to.spatial[2];
          results[static_cast<std::size_t>(place)] = is_wanted() ? pool(image, channel, bin) : Expected::anything(kNan);
        }
      }
    }
    return results;
  }

 private:
  Bin bin_at(const Position& output) const {
    Bin bin{};
    for (std::size_t axis = 0; axis < 3; ++axis) bin.spans[axis] = span_of(layer_.mode, axes_[axis], output[axis]);
    return bin;
  }

  // Calls visit(value, index within the plane) for each cell, in row-major order.
  template <class Visit>
  void scan(std::int64_t image, std::int64_t channel, const Bin& bin, Visit visit) const {
    const auto& [depth, height, width] = bin.spans;
    for (std::int64_t i = 0, z = depth.first; i < depth.cells; ++i, z += depth.step) {
      for (std::int64_t j = 0, y = height.first; j < height.cells; ++j, y += height.step) {
        const std::int64_t row =
            image * steps_.batch + channel * steps_.channel + z * steps_.spatial[0] + y * steps_.spatial[1];
        for (std::int64_t k = 0, x = width.first; k < width.cells; ++k, x += width.step) {
          const auto offset = static_cast<std::size_t>(row + x * steps_.spatial[2]);
          const std::int64_t index = (z * axes_[1].size + y) * axes_[2].size + x;
          if (mask_ != nullptr && mask_[static_cast<std::size_t>(image * plane_cells() + index)] == 0) continue;
          visit(type_.load(input_ + offset * type_.bytes), index);
        }
      }
    }
  }

  std::int64_t plane_cells() const { return axes_[0].size * axes_[1].size * axes_[2].size; }

  // The real number that a stored value stands for.
  double real(double stored) const {
    const Quantization& input = layer_.input_quantization;
    return type_.is_float() ? stored : double{input.scale} * (stored - input.zero_point);
  }

  // The counts that a divisor is made from. Under a mask, they are those of the cells that it leaves.
  Bin counts_of(std::int64_t image, const Bin& bin) const {
    if (mask_ == nullptr) return bin;
    std::int64_t cells = 0;
    scan(image, 0, bin, [&](double /*cell*/, std::int64_t /*index*/) { ++cells; });
    return {{Span{0, 1, 1, 1}, Span{0, 1, 1, 1}, Span{0, 1, cells, cells}}};
  }

  Expected pool(std::int64_t image, std::int64_t channel, const Bin& bin) const {
    const Bin counts = counts_of(image, bin);
    if (counts.cells() == 0) {
      Expected empty = finish(Expected::exactly(layer_.empty_value.value_or(0)));
      empty.index = -1;
      return empty;
    }
    if (tolerance_.flushes_subnormals && layer_.float_output && layer_.input_quantization.scale < FLT_MIN) {
      return Expected::anything(0);
    }
    if (layer_.is_extremum()) {
      const Expected best = extremum(image, channel, bin);
      return type_.is_float() && !layer_.is_clamped() ? best : finish(best);
    }
    if (output_type_.is_float()) {
      FloatWindow window(layer_, counts);
      scan(image, channel, bin, [&](double cell, std::int64_t /*index*/) { window.add(real(cell)); });
      return finish(window.result(tolerance_));
    }
    IntegerWindow window(layer_, bin);
    scan(image, channel, bin, [&](double cell, std::int64_t /*index*/) { window.add(cell); });
    const double result = window.result();
    return finish(std::isnan(result) ? Expected::anything(result) : Expected::exactly(result));
  }

  // The first of the greatest or least cells wins, unless there is a NaN: then the last NaN does.
  Expected extremum(std::int64_t image, std::int64_t channel, const Bin& bin) const {
    double best = 0;
    std::int64_t best_index = -1;
    bool has_subnormal = false;
    scan(image, channel, bin, [&](double cell, std::int64_t index) {
      if (best_index < 0 || (layer_.op == Op::max ? cell > best : cell < best) || std::isnan(cell)) {
        best = cell;
        best_index = index;
      }
      has_subnormal = has_subnormal || (cell != 0 && std::fabs(cell) < FLT_MIN);
    });
    if (tolerance_.flushes_subnormals && has_subnormal && std::fabs(best) < FLT_MIN) return {best, -FLT_MIN, FLT_MIN};
    if (output_type_.is_float()) {
      best = real(best);
    } else {
      IntegerWindow requantized(layer_, bin);
      requantized.add(best);
      best = requantized.result();
    }
    Expected result = Expected::exactly(best);
    result.index = index_of(image, channel, best_index);
    return result;
  }

  // The index of the cell that is `cell`-th in its plane, in row-major order.
  std::int64_t index_of(std::int64_t image, std::int64_t channel, std::int64_t cell) const {
    if (layer_.index_base == IndexBase::plane) return cell;
    if (layer_.index_base == IndexBase::memory && layer_.layout == Layout::channels_last) {
      return (image * plane_cells() + cell) * layer_.channels + channel;
    }
    if (layer_.index_base == IndexBase::tensor_column_major) {
      const Dims at = coordinate_of({axes_[0].size, axes_[1].size, axes_[2].size}, cell);
      cell = (at[2] * axes_[1].size + at[1]) * axes_[0].size + at[0];
    }
    return (image * layer_.channels + channel) * plane_cells() + cell;
  }

  // Clamping and rounding never reverse an order, so they carry the ends of an interval to the ends of its image.
  Expected finish(Expected result) const {
    const auto clamped = [&](double x) { return std::clamp(x, layer_.clamp_min, layer_.clamp_max); };
    const auto stored = [&](double x) {
      return output_type_.nearest(output_type_.is_float() ? element_type<float>().nearest(clamped(x)) : clamped(x));
    };
    const bool is_point = result.low == result.high;
    result.low = stored(result.low);
    result.high = is_point ? result.low : stored(result.high);
    result.value = is_point ? result.low : clamped(result.value);
    return result;
  }

  Layer layer_;
  ElementType type_;
  ElementType output_type_;
  const unsigned char* input_;
  const std::uint8_t* mask_;
  Tolerance tolerance_;
  Steps steps_;
  std::array<Axis, 3> axes_{};
};

}  // namespace nnpool::testing
