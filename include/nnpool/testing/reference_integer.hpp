// The result of one window of integers under each convention, before the clamp and saturation.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "nnpool/testing/exact_rounding.hpp"
#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {

// Rounds to float here and now, so that no compiler fuses or widens the operation that produced the value.
template <class Number>
float single(Number value) {
  const volatile auto stored = static_cast<float>(value);
  return stored;
}

inline std::int64_t quotient_ties_away(std::int64_t a, std::int64_t b) {
  return (a < 0 ? -1 : 1) * ((std::abs(a) + b / 2) / b);
}

class IntegerWindow {
 public:
  IntegerWindow(const Layer& layer, const Bin& bin)
      : layer_(layer), bin_(bin), in_(layer.input_quantization), out_(layer.output_quantization) {}

  // Takes the cells in row-major order.
  void add(double stored) {
    const std::int64_t centred = static_cast<std::int64_t>(stored) - in_.zero_point;
    if (layer_.op == Op::lp) {
      total_ += layer_.p == 1 ? std::abs(centred) : centred * centred;
    } else {
      total_ += centred;
    }
    if (layer_.convention == Convention::onnxruntime) ordered_ = single(ordered_ + single(in_.scale * single(centred)));
  }

  // NaN where the convention's own float arithmetic has no answer.
  double result() const {
    if (layer_.op != Op::average) return exact();
    switch (layer_.convention) {
      case Convention::tflite:
        return static_cast<double>(quotient_ties_away(stored_total(), bin_.cells()));
      case Convention::tflite_mean:
        return static_cast<double>(tflite_mean() + out_.zero_point);
      case Convention::onnxruntime:
        return onnxruntime();
      case Convention::pytorch:
        return pytorch();
      case Convention::exact:
        break;
    }
    return exact();
  }

 private:
  std::int64_t stored_total() const { return total_ + bin_.cells() * in_.zero_point; }

  double exact() const {
    const ScaledRoot size{in_.scale, out_.scale, static_cast<std::uint64_t>(std::abs(total_)),
                          static_cast<std::uint64_t>(bin_.divisor(layer_)),
                          layer_.op == Op::lp && layer_.p == 2 ? 2 : 1};
    return static_cast<double>((total_ < 0 ? -1 : 1) * size.rounded() + out_.zero_point);
  }

  std::int64_t tflite_mean() const {
    constexpr std::int64_t kOne = std::int64_t{1} << 31;
    int exponent = 0;
    std::int64_t multiplier = std::llround(std::frexp(double{in_.scale} / double{out_.scale}, &exponent) * 0x1p31);
    if (multiplier == kOne) {
      multiplier /= 2;
      ++exponent;
    }
    if (exponent < -31) return 0;  // the mean is below 2^16, so its product is below 2^-16
    const int headroom = std::min(std::ilogb(static_cast<double>(bin_.cells())), 31 + exponent);
    multiplier = (multiplier << headroom) / bin_.cells();
    exponent -= headroom;
    // Only a total that is shifted can reach 2^50. The multiplier is then at least 2^29, so the result saturates
    // anyway.
    const double shifted = std::ldexp(static_cast<double>(total_), std::max(exponent, 0));
    const auto total = static_cast<std::int64_t>(std::clamp(shifted, -0x1p50, 0x1p50));
    // The product may need 81 bits, so the total is split at the bit where the product is cut.
    const std::int64_t high = floor_quotient(total, kOne);
    const std::int64_t product = high * multiplier + ((total - high * kOne) * multiplier + kOne / 2) / kOne;
    return quotient_ties_away(product, std::int64_t{1} << std::max(-exponent, 0));
  }

  bool covers_unpadded_input() const {
    return std::all_of(layer_.axes.begin(), layer_.axes.end(), [&](const Axis& given) {
      const Axis axis = resolve(layer_, given);
      return axis.kernel == axis.size && axis.pad_begin == 0 && axis.pad_end == 0 && axis.output == 1;
    });
  }

  double onnxruntime() const {
    if (layer_.mode != Mode::window || covers_unpadded_input()) {
      return scaled(total_, single(in_.scale / single(out_.scale * single(bin_.cells())))) + out_.zero_point;
    }
    const float mean = single(ordered_ / single(bin_.divisor(layer_)));
    return std::nearbyint(single(single(mean / out_.scale) + single(out_.zero_point)));
  }

  double pytorch() const {
    const bool channels_last =
        layer_.layout == Layout::channels_last || layer_.channels == 1 ||
        std::all_of(layer_.axes.begin(), layer_.axes.end(), [](const Axis& axis) { return axis.size == 1; });
    const float reciprocal = single(1.0F / single(bin_.divisor(layer_)));
    if (channels_last || (layer_.mode == Mode::window && layer_.axes.size() == 3)) {
      return scaled(total_, reciprocal) + in_.zero_point;
    }
    if (layer_.mode == Mode::window) {
      return std::nearbyint(single(single(single(total_) * reciprocal) + single(in_.zero_point)));
    }
    float stepwise = 1;
    for (const Span& span : bin_.spans) stepwise = single(stepwise / single(span.cells));
    return scaled(stored_total(), stepwise);
  }

  static double scaled(std::int64_t total, float multiplier) {
    return std::nearbyint(single(single(total) * multiplier));
  }

  const Layer& layer_;
  const Bin& bin_;
  Quantization in_;
  Quantization out_;
  std::int64_t total_ = 0;  // at most 65535^2 (2^31 - 1), below 2^63
  float ordered_ = 0;
};

}  // namespace nnpool::testing
