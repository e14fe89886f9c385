#include "options.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nnpool::python {
namespace {

/// The position of `text` among the choices, which are in the order of the C enumerators.
std::int32_t choose(std::string_view text, const char* name, std::initializer_list<std::string_view> choices) {
  const auto* const found = std::find(choices.begin(), choices.end(), text);
  if (found != choices.end()) return static_cast<std::int32_t>(found - choices.begin());
  std::string message = name + std::string(": not one of");
  for (const std::string_view choice : choices) message.append(" '").append(choice).append("'");
  throw nb::value_error(message.c_str());
}

template <class T>
T convert(nb::handle value, const char* name, const char* expected) {
  T result{};
  if (!nb::try_cast(value, result)) throw nb::type_error((name + std::string(": expected ") + expected).c_str());
  return result;
}

}  // namespace

nnpool_op read_op(const char* text) { return choose(text, "op", {"max", "average", "sum", "lp", "min"}); }
nnpool_layout read_layout(const char* text) { return choose(text, "layout", {"channels_first", "channels_last"}); }
nnpool_mode read_mode(const char* text) { return choose(text, "mode", {"window", "global", "adaptive"}); }
nnpool_auto_pad read_auto_pad(const char* text) {
  return choose(text, "auto_pad", {"explicit", "valid", "same_upper", "same_lower"});
}
nnpool_convention read_convention(const char* text) {
  return choose(text, "convention", {"exact", "tflite", "tflite_mean", "onnxruntime", "pytorch"});
}
nnpool_index_base read_index_base(const char* text) {
  return choose(text, "index_base", {"plane", "tensor", "tensor_column_major", "memory"});
}

nnpool_dims read_dims(nb::handle value, std::size_t count, const char* name) {
  constexpr const char* expected = "a 64-bit integer, or a sequence of them";
  if (value.is_none()) return {};
  // A count above NNPOOL_MAX_DIMS is kept, for nnpool to refuse.
  nnpool_dims dims{count, {}};
  std::int64_t number = 0;
  if (nb::try_cast(value, number)) {
    std::fill_n(dims.values, NNPOOL_MAX_DIMS, number);
  } else {
    const auto values = convert<std::vector<std::int64_t>>(value, name, expected);
    dims.count = values.size();
    std::copy_n(values.begin(), std::min<std::size_t>(values.size(), NNPOOL_MAX_DIMS), dims.values);
  }
  return dims;
}

std::optional<std::int64_t> read_integer(nb::handle value, const char* name) {
  if (value.is_none()) return {};
  return convert<std::int64_t>(value, name, "a 64-bit integer");
}

std::optional<double> read_real(nb::handle value, const char* name) {
  if (value.is_none()) return {};
  return convert<double>(value, name, "a number");
}

std::optional<nnpool_bounds> read_clamp(nb::handle value) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (value.is_none()) return {};
  const auto ends = convert<std::pair<nb::object, nb::object>>(value, "clamp", "(min, max)");
  return nnpool_bounds{read_real(ends.first, "clamp").value_or(-infinity),
                       read_real(ends.second, "clamp").value_or(infinity)};
}

std::optional<nnpool_quantization> read_quantization(nb::handle value, const char* name) {
  if (value.is_none()) return {};
  const auto [scale, zero_point] = convert<std::pair<double, std::int32_t>>(value, name, "(scale, zero_point)");
  return nnpool_quantization{static_cast<float>(scale), zero_point};
}

}  // namespace nnpool::python
