// The result of one window of floats in double precision, with the error that the library's promise allows round it.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <optional>

#include "nnpool/isa.hpp"
#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {

struct Tolerance {
  double relative = kPromisedError;
  bool flushes_subnormals = false;
};

// ARMv7's NEON, the only NEON with 32-bit pointers that the library has, treats subnormals as zero.
inline bool flushes_subnormals(Isa isa) { return isa == Isa::neon && sizeof(void*) == 4; }

// What one output may be.
struct Expected {
  double value;  // the true result, clamped; rounded already if it is an integer
  double low;
  double high;
  bool may_be_nan = false;
  std::optional<std::int64_t> index{};  // of the winner; none where any will do

  static Expected exactly(double value) { return {value, value, value, std::isnan(value)}; }
  static Expected anything(double value) { return {value, -kInfinity, kInfinity, true}; }

  bool accepts(double got) const { return std::isnan(got) ? may_be_nan : low <= got && got <= high; }
};

class FloatWindow {
 public:
  FloatWindow(const Layer& layer, const Bin& bin) : layer_(layer), bin_(bin) {}

  void add(double cell) {
    double term = cell;
    if (layer_.op == Op::lp) term = layer_.p == 2 ? cell * cell : std::pow(std::fabs(cell), layer_.p);
    total_ += term;
    if (std::isfinite(cell)) magnitude_ += std::fabs(term);
    has_nan_ = has_nan_ || std::isnan(cell);
  }

  // Summing n terms in double errs by n 2^-53 of the magnitude at worst: a sixteenth of the tolerance at 2^31 terms.
  Expected result(const Tolerance& tolerance) const {
    if (has_nan_) return Expected::exactly(kNan);
    const auto divisor = static_cast<double>(bin_.divisor(layer_));
    const double mean = total_ / divisor;
    const double value = layer_.op == Op::lp ? root(mean) : mean;
    if (magnitude_ * (1 + tolerance.relative) > FLT_MAX) return Expected::anything(value);
    if (!std::isfinite(mean)) return Expected::exactly(value);

    // A power may underflow. Where subnormals are flushed, so may each cell and each partial sum.
    double underflow = layer_.op == Op::lp ? FLT_MIN : 0;
    if (tolerance.flushes_subnormals) {
      underflow += FLT_MIN + (layer_.op == Op::lp && layer_.p < 1 ? std::pow(double{FLT_MIN}, layer_.p) : FLT_MIN);
    }
    const double error =
        (tolerance.relative * magnitude_ + underflow * static_cast<double>(bin_.cells())) / divisor + FLT_MIN;
    if (layer_.op != Op::lp) return {value, mean - error, mean + error};
    // Taking the root adds an error of its own, for which four units in the last place are allowed.
    return {value, root(std::max(mean - error, 0.0)) * (1 - 0x1p-21) - FLT_MIN,
            root(mean + error) * (1 + 0x1p-21) + FLT_MIN};
  }

 private:
  double root(double power) const { return layer_.p == 2 ? std::sqrt(power) : std::pow(power, 1 / layer_.p); }

  const Layer& layer_;
  const Bin& bin_;
  double total_ = 0;
  double magnitude_ = 0;  // of the finite cells
  bool has_nan_ = false;
};

}  // namespace nnpool::testing
