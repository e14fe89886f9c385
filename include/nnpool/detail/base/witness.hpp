// A witness is a layer that selects one entry of a kernel list. The entry's tests and its benchmark row are made from
// it, so no kernel can go untested or untimed.
//
// Write the layer that the kernel exists for, at a realistic size of some tens of KB. Count in the reducer's lanes
// wherever the choice depends on them, and one line then serves every type and vector width:
//
//   nhwc(14, 14, 4 * lanes).same(3, 2)        channels-last, a padded 3x3 window of stride 2
//   nchw(32, 14, 14).global()                 channels-first
//
// The functions here run only during compilation. All that reaches a program is 16 bytes for each entry.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"

namespace nnpool::detail {

struct Witness {
  enum class Windows : std::uint8_t { unpadded, same, global, bins };

  /// A list's usual arithmetic is a max, an average or an L2 norm, with no other option.
  enum class Variant : std::uint8_t { usual, rescaled, l1, l2, cubes, whole_powers, any_powers, onnxruntime };

  std::uint16_t channels, height, width;
  std::uint8_t batch, depth;
  /// With Windows::bins, the last two are the numbers of bins.
  std::uint8_t kernel_z, kernel_y, kernel_x;
  /// The stride holds for every axis on which the layer is longer than 1, and so does the dilation.
  std::uint8_t stride, dilation;
  bool channels_last;
  Windows windows;
  Variant variant;

 private:
  // clang evaluates a member template in a constant only if it is defined before its callers.

  /// This is not defined, so a number that does not fit its field stops the compiler with this name.
  static void a_number_of_the_witness_is_too_large();

  template <class Field, class Value>
  constexpr Witness with(Field Witness::*field, Value value) const {
    Witness changed = *this;
    changed.*field = static_cast<Field>(value);
    if (static_cast<Value>(changed.*field) != value) a_number_of_the_witness_is_too_large();
    return changed;
  }

  constexpr Witness with(Windows kind, Offset rows, Offset columns, Offset step) const {
    return with(&Witness::windows, kind)
        .with(&Witness::kernel_y, rows)
        .with(&Witness::kernel_x, columns)
        .with(&Witness::stride, step);
  }

 public:
  /// A square window with no padding.
  constexpr Witness window(Offset kernel, Offset step) const { return with(Windows::unpadded, kernel, kernel, step); }
  constexpr Witness window(Offset rows, Offset columns, Offset step) const {
    return with(Windows::unpadded, rows, columns, step);
  }

  /// A square window with half its size of padding on each side.
  constexpr Witness same(Offset kernel, Offset step) const { return with(Windows::same, kernel, kernel, step); }

  constexpr Witness global() const { return with(Windows::global, 1, 1, 1); }

  /// Adaptive pooling to `rows` by `columns` outputs.
  constexpr Witness bins(Offset rows, Offset columns) const { return with(Windows::bins, rows, columns, 1); }

  /// Adds a third axis of `slices` cells, on which the window has `kernel` taps.
  constexpr Witness deep(Offset slices, Offset kernel) const {
    return with(&Witness::depth, slices).with(&Witness::kernel_z, kernel);
  }

  constexpr Witness dilated(Offset spacing) const { return with(&Witness::dilation, spacing); }
  constexpr Witness batch_of(Offset images) const { return with(&Witness::batch, images); }
  constexpr Witness under(Variant arithmetic) const { return with(&Witness::variant, arithmetic); }

  /// Makes the layers of nhwc() and nchw().
  static constexpr Witness tensor(bool channels_last, Offset channels, Offset height, Offset width) {
    const Witness cell = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, channels_last, Windows::global, Variant::usual};
    return cell.with(&Witness::channels, channels).with(&Witness::height, height).with(&Witness::width, width);
  }
};

/// The side of the least odd square of more than that many cells.
constexpr Offset side_beyond(Offset cells) {
  Offset side = 1;
  while (side * side <= cells) side += 2;
  return side;
}

/// A channels-last image.
constexpr Witness nhwc(Offset height, Offset width, Offset channels) {
  return Witness::tensor(true, channels, height, width);
}

/// A channels-first image.
constexpr Witness nchw(Offset channels, Offset height, Offset width) {
  return Witness::tensor(false, channels, height, width);
}

}  // namespace nnpool::detail
