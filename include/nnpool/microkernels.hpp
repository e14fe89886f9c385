// The inner loops, for engines that do their own tiling and threading. They run the kernels that plans run.
//
// Make a parameter object once, which validates; fetch a function for an instruction set; call it many times. A call
// checks nothing. Counts and strides are in elements, and each count is at most 2^31 - 1. A call reads only the
// elements that its contract names, writes only its outputs, and needs no alignment beyond alignof(T). Input and
// output must not overlap. With no channels it does nothing. Accuracy, rounding and NaN are as for a Plan.
//
// A program links only the element types and operations of the microkernels that it names.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/dispatch/kernel_table.hpp"
#include "nnpool/detail/planning/microkernel_calls.hpp"
#include "nnpool/detail/planning/microkernel_tiles.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/isa.hpp"
#include "nnpool/status.hpp"

namespace nnpool {

namespace detail {
/// Microkernels offer max and average.
template <Op op>
inline constexpr Operation operation_of_op = op == Op::max ? Operation::max : Operation::sum;
}  // namespace detail

/// How a microkernel finishes its outputs. The setters are Descriptor's.
class KernelOptions {
 public:
  NNPOOL_TAGGED KernelOptions() noexcept : descriptor_(Op::max, Layout::channels_last, {}) {}

  NNPOOL_TAGGED KernelOptions& clamp(double min, double max) noexcept { return changed(descriptor_.clamp(min, max)); }
  NNPOOL_TAGGED KernelOptions& quantization(Quantization input, Quantization output) noexcept {
    return changed(descriptor_.quantization(input, output));
  }
  NNPOOL_TAGGED KernelOptions& convention(Convention rounding) noexcept {
    return changed(descriptor_.convention(rounding));
  }
  NNPOOL_TAGGED KernelOptions& count_padding(bool on = true) noexcept { return changed(descriptor_.count_padding(on)); }

  /// Not public: its type lives in detail/.
  NNPOOL_TAGGED const detail::DescriptorFields& fields() const noexcept { return descriptor_.fields(); }

 private:
  NNPOOL_TAGGED KernelOptions& changed(const Descriptor&) noexcept { return *this; }

  Descriptor descriptor_;
};

/// What every parameter object can tell, so that an engine's own kernel can take one too. Trivially copyable.
class KernelParams {
 public:
  /// The clamp: infinite where open for float types, and within the type for integer ones. The parentheses keep
  /// the macros of <windows.h> away.
  /// The parentheses keep Windows' macros of these names away.
  NNPOOL_TAGGED float(min)() const noexcept { return tile_.problem.arithmetic.clamp_min; }
  NNPOOL_TAGGED float(max)() const noexcept { return tile_.problem.arithmetic.clamp_max; }
  NNPOOL_TAGGED Quantization input_quantization() const noexcept { return input_quantization_; }
  NNPOOL_TAGGED Quantization output_quantization() const noexcept { return output_quantization_; }
  NNPOOL_TAGGED Convention convention() const noexcept { return convention_; }

  /// Not public: its type lives in detail/.
  NNPOOL_TAGGED const detail::Tile& tile() const noexcept { return tile_; }

 protected:
  NNPOOL_TAGGED KernelParams() noexcept : tile_{}, input_quantization_{}, output_quantization_{}, convention_{} {}

  /// Completes an object whose tile is valid.
  NNPOOL_TAGGED void complete(const KernelOptions& options, Layout layout, detail::TableFinder find) noexcept {
    input_quantization_ = options.fields().input_quantization;
    output_quantization_ = options.fields().output_quantization;
    convention_ = options.fields().convention;
    detail::rule_out_kernels(tile_, layout, find);
  }

  detail::Tile tile_;

 private:
  Quantization input_quantization_, output_quantization_;
  Convention convention_;
};

/// For a global microkernel over `elements` cells a channel.
template <class T, Op op, Layout layout>
class GlobalParams : public KernelParams {
 public:
  NNPOOL_TAGGED GlobalParams() noexcept {}  // NOLINT(modernize-use-equals-default): a defaulted one has no tag.

  NNPOOL_TAGGED static Result<GlobalParams> make(std::int64_t elements, const KernelOptions& options = {}) noexcept {
    GlobalParams params;
    const Status status =
        detail::prepare_global(options.fields(), op, layout, elements, detail::element_of<T>(), params.tile_.problem);
    if (!status) return status;
    params.complete(options, layout, detail::core_table<T, detail::operation_of_op<op>>);
    return params;
  }

  /// A copy that has its kernel chosen for calls with these arguments, which then cost about what a plan's do. They
  /// must suit the kernel's contract. Calls with any others still work.
  [[nodiscard]] NNPOOL_TAGGED GlobalParams for_calls(std::size_t input_stride, std::size_t channels) const noexcept {
    GlobalParams params = *this;
    detail::expect_call(params.tile_, layout, {channels, input_stride, 0, channels},
                        detail::core_table<T, detail::operation_of_op<op>>);
    return params;
  }

  NNPOOL_TAGGED std::size_t elements() const noexcept { return static_cast<std::size_t>(tile_.problem.taps); }
};

/// For one output row of a channels-last window.
template <class T, Op op>
class RowParams : public KernelParams {
 public:
  NNPOOL_TAGGED RowParams() noexcept {}  // NOLINT(modernize-use-equals-default): a defaulted one has no tag.

  /// The window covers `rows` input rows of `width` pixels, and slides along them as the one-axis `columns` says.
  /// The caller clips it vertically; `padding_rows` is how many rows of padding that removed, for count_padding.
  /// The row is rounded as one of a layer's several, even where its one window covers all that it is given.
  NNPOOL_TAGGED static Result<RowParams> make(std::int64_t rows, std::int64_t width, const Window& columns,
                                              const KernelOptions& options = {},
                                              std::int64_t padding_rows = 0) noexcept {
    RowParams params;
    const Status status = detail::prepare_row(options.fields(), op, {rows, padding_rows, width}, columns.fields(),
                                              detail::element_of<T>(), params.tile_.problem);
    if (!status) return status;
    params.complete(options, Layout::channels_last, detail::core_table<T, detail::operation_of_op<op>>);
    return params;
  }

  /// A copy that has its kernel chosen for calls with these arguments, which then cost about what a plan's do. They
  /// must suit the kernel's contract. Calls with any others still work.
  [[nodiscard]] NNPOOL_TAGGED RowParams for_calls(std::size_t input_row_stride, std::size_t input_pixel_stride,
                                                  std::size_t output_pixel_stride,
                                                  std::size_t channels) const noexcept {
    RowParams params = *this;
    detail::expect_call(params.tile_, Layout::channels_last,
                        {channels, input_pixel_stride, input_row_stride, output_pixel_stride},
                        detail::core_table<T, detail::operation_of_op<op>>);
    return params;
  }

  NNPOOL_TAGGED std::size_t output_width() const noexcept { return static_cast<std::size_t>(tile_.problem.x.output); }
};

/// output[c] = the average or max of channel c's params.elements() cells, for c < channels.
///   channels_first: cell i of channel c is input[c * input_stride + i], with input_stride >= params.elements().
///   channels_last:  it is input[i * input_stride + c], with input_stride >= channels.
/// Convention::pytorch rounds as it would a tensor of many channels, however few one call has.
template <class T, Op op, Layout layout>
using GlobalKernel = void (*)(const T* input, std::size_t input_stride, T* output, std::size_t channels,
                              const GlobalParams<T, op, layout>& params);

/// output[x * output_pixel_stride + c] = the average or max of window x of channel c, for x < params.output_width()
/// and c < channels. The cell in row y and column i is input[y * input_row_stride + i * input_pixel_stride + c].
/// Both pixel strides are at least `channels`, and input_row_stride >= width * input_pixel_stride.
template <class T, Op op>
using RowKernel = void (*)(const T* input, std::size_t input_row_stride, std::size_t input_pixel_stride, T* output,
                           std::size_t output_pixel_stride, std::size_t channels, const RowParams<T, op>& params);

namespace detail {
inline namespace NNPOOL_FLAGS {

template <class T, Op op, Layout layout>
struct GlobalEntry {
  static constexpr Operation operation = operation_of_op<op>;

  template <Isa Set>
  static void call(const T* input, std::size_t input_stride, T* output, std::size_t channels,
                   const GlobalParams<T, op, layout>& params) {
    run_tile<layout>(params.tile(), Set, *available_table<CorePart<T, operation>>(Set),
                     {channels, input_stride, 0, channels}, input, output);
  }
};

template <class T, Op op>
struct RowEntry {
  static constexpr Operation operation = operation_of_op<op>;

  template <Isa Set>
  static void call(const T* input, std::size_t input_row_stride, std::size_t input_pixel_stride, T* output,
                   std::size_t output_pixel_stride, std::size_t channels, const RowParams<T, op>& params) {
    run_tile<Layout::channels_last>(params.tile(), Set, *available_table<CorePart<T, operation>>(Set),
                                    {channels, input_pixel_stride, input_row_stride, output_pixel_stride}, input,
                                    output);
  }
};

/// Searches the table of instruction sets from `Row` on, and names only those of this CPU family.
template <class Entry, std::size_t Row = 0>
auto entry_for([[maybe_unused]] Isa isa) noexcept -> decltype(&Entry::template call<Isa::scalar>) {
  if constexpr (Row == isa_count || !is_built(Entry::operation)) {
    return nullptr;
  } else {
    if constexpr (is_for_this_family(isa_table[Row])) {
      if (isa == isa_table[Row].isa && isa_available(isa)) return Entry::template call<isa_table[Row].isa>;
    }
    return entry_for<Entry, Row + 1>(isa);
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace detail

// Each of these returns nullptr unless isa_available(isa) and NNPOOL_OPS has its operation.
// `cw` is channels by width, and `wc` width by channels.
inline namespace NNPOOL_FLAGS {

template <class T>
GlobalKernel<T, Op::average, Layout::channels_first> global_average_cw(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::GlobalEntry<T, Op::average, Layout::channels_first>>(isa);
}

template <class T>
GlobalKernel<T, Op::average, Layout::channels_last> global_average_wc(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::GlobalEntry<T, Op::average, Layout::channels_last>>(isa);
}

template <class T>
GlobalKernel<T, Op::max, Layout::channels_first> global_max_cw(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::GlobalEntry<T, Op::max, Layout::channels_first>>(isa);
}

template <class T>
GlobalKernel<T, Op::max, Layout::channels_last> global_max_wc(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::GlobalEntry<T, Op::max, Layout::channels_last>>(isa);
}

template <class T>
RowKernel<T, Op::average> row_average(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::RowEntry<T, Op::average>>(isa);
}

template <class T>
RowKernel<T, Op::max> row_max(Isa isa = best_isa()) noexcept {
  return detail::entry_for<detail::RowEntry<T, Op::max>>(isa);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool
