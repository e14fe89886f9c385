// Compares the four CMSIS-NN calls with the reference, and prints the most stack that each took.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "board.hpp"
#include "calls.hpp"
#include "draw.hpp"
#include "guarded_input.hpp"
#include "measure.hpp"
#include "reference.hpp"

namespace {

constexpr int argument_error = -1;
constexpr std::uint32_t random_layers = 400, hostile_layers = 1500;

// Unoptimised code inlines nothing, and has no promise about its stack.
#ifdef __OPTIMIZE__
constexpr std::uint32_t promised_stack = 512;
#else
constexpr std::uint32_t promised_stack = 2048;
#endif

void print_arguments(const Arguments& a) {
  const Params& p = a.params;
  print("n h w c, filter h w, output h w, stride h w, padding h w, clamp:");
  for (const std::int32_t value :
       {a.input.n, a.input.h, a.input.w, a.input.c, a.filter.h, a.filter.w, a.output.h, a.output.w, p.stride.h,
        p.stride.w, p.padding.h, p.padding.w, p.activation.min, p.activation.max}) {
    print(" ");
    print(value);
  }
  print("\n");
}

template <class T>
class Checker {
 public:
  Checker(const char* name, Pooling pooling, Call<T>* call) : name_(name), pooling_(pooling), call_(call) {}

  bool passes() {
    const bool passed = random_layers_pass() && hostile_layers_pass() && bad_pointers_are_refused() &&
                        sums_beside_ties_pass() && huge_windows_pass();
    print(name_);
    print(passed ? " passed" : " FAILED");
    print("; its deepest stack was ");
    print(deepest_stack_);
    print(" bytes\n");
    return passed && deepest_stack_ <= promised_stack;
  }

 private:
  static constexpr T lowest = std::numeric_limits<T>::min(), greatest = std::numeric_limits<T>::max();
  static constexpr T unwritten = 0x55;
  /// The elements that are watched on either side of the output. They exceed the widest block of channels.
  static constexpr std::uint32_t margin = 80;

  bool fail(const char* what, const Arguments& a) const {
    print(what);
    print(", with ");
    print_arguments(a);
    return false;
  }

  /// The output begins at any multiple of the element's size.
  bool call_is_right(const Arguments& a, const T* input) {
    const bool acceptable = is_acceptable(a, sizeof(T));
    const std::uint32_t count = acceptable ? a.output_elements() : 0;
    T* const output = outputs_ + margin + random_.between(0, 15);
    std::fill(outputs_, output + count + margin, unwritten);
    int status = 1;
    const Cost cost =
        measure([&] { status = call_(nullptr, &a.params, &a.input, input, &a.filter, &a.output, output); },
                promised_stack + 256);
    deepest_stack_ = std::max(deepest_stack_, cost.stack_bytes);

    if (status != (acceptable ? 0 : argument_error)) return fail("the status is wrong", a);
    if (!is_unwritten(outputs_, output) || !is_unwritten(output + count, output + count + margin))
      return fail("an element outside the output was written", a);
    for (std::uint32_t place = 0; place < count; ++place) {
      if (output[place] == expected_output(pooling_, a, input, place)) continue;
      print("at ");
      print(place);
      return fail(" the output is wrong", a);
    }
    return true;
  }

  static bool is_unwritten(const T* begin, const T* end) {
    return std::all_of(begin, end, [](T value) { return value == unwritten; });
  }

  /// The input touches a guard, or begins a few elements after one. Its values cover the type or crowd into a corner.
  const T* draw_input(std::uint32_t count) {
    T* const input = random_.one_in(2) ? guarded_input<T>(Guard::after, count)
                                       : guarded_input<T>(Guard::before, count) + random_.pick({0, 0, 1, 2, 3, 5});
    const std::int32_t base = random_.pick({lowest, -2, greatest - 3});
    const std::uint32_t mask = random_.one_in(2) ? 3 : 0xFFFF;
    std::generate_n(input, count,
                    [&] { return static_cast<T>(base + static_cast<std::int32_t>(random_.bits() & mask)); });
    return input;
  }

  bool random_layers_pass() {
    for (std::uint32_t i = 0; i < random_layers; ++i) {
      const Arguments a = draw_layer(random_, -lowest);
      if (!call_is_right(a, draw_input(a.input_elements()))) return false;
    }
    return true;
  }

  bool hostile_layers_pass() {
    for (std::uint32_t i = 0; i < hostile_layers; ++i) {
      const Arguments a = draw_hostile_layer(random_, -lowest, sizeof(T));
      if (!call_is_right(a, draw_input(is_acceptable(a, sizeof(T)) ? a.input_elements() : 0))) return false;
    }
    return true;
  }

  static Arguments global_layer(std::int32_t height, std::int32_t width, std::int32_t channels) {
    return {{{1, 1}, {0, 0}, {lowest, greatest}}, {1, height, width, channels}, {0, height, width, 0}, {0, 1, 1, 0}};
  }

  bool bad_pointers_are_refused() {
    const Arguments a = global_layer(2, 2, 1);
    const T input[4] = {};
    T output[4] = {unwritten, unwritten, unwritten, unwritten};
    for (const int status : {call_(nullptr, nullptr, &a.input, input, &a.filter, &a.output, output),
                             call_(nullptr, &a.params, nullptr, input, &a.filter, &a.output, output),
                             call_(nullptr, &a.params, &a.input, nullptr, &a.filter, &a.output, output),
                             call_(nullptr, &a.params, &a.input, input, nullptr, &a.output, output),
                             call_(nullptr, &a.params, &a.input, input, &a.filter, nullptr, output),
                             call_(nullptr, &a.params, &a.input, input, &a.filter, &a.output, nullptr),
                             call_(nullptr, &a.params, &a.input, output, &a.filter, &a.output, output)}) {
      if (status != argument_error) return fail("a bad pointer was accepted", a);
    }
    return is_unwritten(output, output + 4) || fail("a refused call wrote", a);
  }

  /// Fills one channel so that `raised` of its cells are `value + 1`, and the others `value`.
  static void fill_channel(T* input, const Arguments& a, std::int32_t channel, std::int32_t value,
                           std::int32_t raised) {
    for (std::int32_t cell = 0; cell < a.input.h * a.input.w; ++cell)
      input[cell * a.input.c + channel] = static_cast<T>(cell < raised ? value + 1 : value);
  }

  /// A reciprocal errs most on the largest sums, and its error shows first beside a tie. So these are the hardest
  /// sums, for every count of cells up to and beyond the last that is divided in that way.
  bool sums_beside_ties_pass() {
    for (std::int32_t cells = 1; cells <= 300; ++cells) {
      const Arguments a = global_layer(1, cells, 20);
      T* const input = guarded_input<T>(Guard::after, a.input_elements());
      std::int32_t channel = 0;
      for (const std::int32_t value : {+lowest, -1, 0, greatest - 1}) {
        for (const std::int32_t raised : {std::int32_t{0}, (cells - 1) / 2, cells / 2, cells / 2 + 1, cells})
          fill_channel(input, a, channel++, value, raised);
      }
      if (!call_is_right(a, input)) return false;
    }
    return true;
  }

  /// The sums of these windows overflow 32 bits if the elements have 16.
  bool huge_windows_pass() {
    Arguments a = global_layer(300, 320, 1);
    T* const input = guarded_input<T>(Guard::after, a.input_elements());
    for (const std::int32_t value : {+lowest, greatest - 1}) {
      fill_channel(input, a, 0, value, 300 * 320 / 2);
      for (const std::int32_t width : {320, 319}) {
        a.filter.w = width;
        if (!call_is_right(a, input)) return false;
      }
    }
    return true;
  }

  const char* name_;
  Pooling pooling_;
  Call<T>* call_;
  Random random_{1};
  std::uint32_t deepest_stack_ = 0;
  T outputs_[margin + 15 + most_drawn_outputs + margin];
};

}  // namespace

int run() {
  int failures = 0;
  failures += !Checker<std::int8_t>("average_s8", Pooling::average, average_s8).passes();
  failures += !Checker<std::int8_t>("max_s8", Pooling::max, max_s8).passes();
  failures += !Checker<std::int16_t>("average_s16", Pooling::average, average_s16).passes();
  failures += !Checker<std::int16_t>("max_s16", Pooling::max, max_s16).passes();
  return failures == 0 ? 0 : 1;
}
