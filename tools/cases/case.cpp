#include "cases/case.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string>
#include <utility>

#include "cases/excerpt.hpp"
#include "cases/json_line.hpp"

namespace nnpool::tools {
namespace {

using testing::kInfinity;

[[noreturn]] void malformed(const std::string& cause) { throw std::invalid_argument(cause); }

[[noreturn]] void expected(const std::string& what, const Json& value) {
  malformed("expected " + what + ", not " + excerpt(value.dump()));
}

// The members of an object. Each is read at most once, and what is never read is unknown.
class Members {
 public:
  explicit Members(const Json& object) : object_(object) {
    if (!object.is_object()) expected("an object", object);
    for (auto member = object.begin(); member != object.end(); ++member) unread_.insert(member.key());
  }

  // Leaves `target` alone where the key is absent or null.
  template <class Target, class Convert>
  void read(const char* key, Target& target, const Convert& convert, bool required = false) {
    unread_.erase(key);
    if (!has(key)) {
      if (required && missing_.empty()) missing_ = key;
      return;
    }
    try {
      target = convert(object_[key]);
    } catch (const std::invalid_argument& error) {
      malformed(std::string(key) + ": " + error.what());
    }
  }

  bool has(const char* key) const { return object_.contains(key) && !object_[key].is_null(); }

  // Unknown keys come first, because a misspelt key is also a missing one.
  void finish() const {
    if (!unread_.empty()) malformed("unknown key \"" + excerpt(*unread_.begin()) + "\"");
    if (!missing_.empty()) malformed("missing key \"" + missing_ + "\"");
  }

 private:
  const Json& object_;
  std::set<std::string> unread_;
  std::string missing_;
};

constexpr bool kRequired = true;

std::string to_text(const Json& value) {
  if (!value.is_string()) expected("a string", value);
  return value.get<std::string>();
}

bool to_flag(const Json& value) {
  if (!value.is_boolean()) expected("true or false", value);
  return value.get<bool>();
}

double to_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "nan") return testing::kNan;
  if (value == "inf") return kInfinity;
  if (value == "-inf") return -kInfinity;
  expected(R"(a number, "nan", "inf" or "-inf")", value);
}

std::int64_t to_integer(const Json& value) {
  constexpr std::uint64_t kHighest = std::numeric_limits<std::int64_t>::max();
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (number == std::trunc(number) && std::fabs(number) < 0x1p63) return static_cast<std::int64_t>(number);
  } else if (value.is_number_unsigned() ? value.get<std::uint64_t>() <= kHighest : value.is_number_integer()) {
    return value.get<std::int64_t>();
  }
  expected("a whole number of 64 bits", value);
}

template <class Value>
std::vector<Value> to_list(const Json& list, Value (*convert)(const Json&)) {
  if (!list.is_array()) expected("a list", list);
  std::vector<Value> values(list.size());
  std::transform(list.begin(), list.end(), values.begin(), convert);
  return values;
}

std::uint8_t to_mask_byte(const Json& value) {
  const std::int64_t byte = to_integer(value);
  if (byte != 0 && byte != 1) expected("0 or 1", value);
  return static_cast<std::uint8_t>(byte);
}

std::vector<std::uint8_t> to_mask(const Json& list) { return to_list(list, to_mask_byte); }
Sizes to_sizes(const Json& list) { return to_list(list, to_integer); }
std::vector<double> to_numbers(const Json& list) { return to_list(list, to_number); }

// `names` follows the order of the enumerators.
template <class Enum>
auto one_of(std::vector<std::string> names) {
  return [names = std::move(names)](const Json& value) {
    const auto name = std::find(names.begin(), names.end(), to_text(value));
    if (name == names.end()) expected("one of " + Json(names).dump(), value);
    return static_cast<Enum>(name - names.begin());
  };
}

const DataType* to_type(const Json& value) { return &data_type_named(to_text(value)); }

std::array<double, 2> to_clamp(const Json& ends) {
  if (!ends.is_array() || ends.size() != 2) expected("[min, max]", ends);
  return {ends[0].is_null() ? -kInfinity : to_number(ends[0]), ends[1].is_null() ? kInfinity : to_number(ends[1])};
}

Quantization to_quantization(const Json& object) {
  double scale = 1;
  std::int64_t zero_point = 0;
  Members members(object);
  members.read("scale", scale, to_number);
  members.read("zero_point", zero_point, to_integer);
  members.finish();
  if (zero_point != static_cast<std::int32_t>(zero_point)) expected("a zero_point of 32 bits", zero_point);
  return {static_cast<float>(testing::element_type<float>().nearest(scale)), static_cast<std::int32_t>(zero_point)};
}

double to_allowance(const Json& value) {
  const double allowance = to_number(value);
  if (!std::isfinite(allowance) || allowance < 0) expected("a finite number that is not negative", value);
  return allowance;
}

std::pair<double, double> to_tolerance(const Json& object) {
  std::pair<double, double> tolerance{0, 0};
  Members members(object);
  members.read("abs", tolerance.first, to_allowance);
  members.read("rel", tolerance.second, to_allowance);
  members.finish();
  return tolerance;
}

Layer read_layer(Members& members) {
  Layer layer;
  members.read("name", layer.name, to_text, kRequired);
  members.read("op", layer.op, one_of<Op>({"max", "average", "sum", "lp", "min"}), kRequired);
  members.read("dtype", layer.type, to_type, kRequired);
  members.read("layout", layer.layout, one_of<Layout>({"channels_first", "channels_last"}), kRequired);
  members.read("shape", layer.shape, to_sizes, kRequired);

  members.read("mode", layer.mode, one_of<Mode>({"window", "global", "adaptive"}));
  members.read("kernel", layer.kernel, to_sizes, layer.mode == Mode::window);
  members.read("output_size", layer.output_size, to_sizes, layer.mode == Mode::adaptive);
  members.read("stride", layer.stride, to_sizes);
  members.read("dilation", layer.dilation, to_sizes);
  members.read("pad_begin", layer.pad_begin, to_sizes);
  members.read("pad_end", layer.pad_end, to_sizes);
  members.read("auto_pad", layer.auto_pad, one_of<AutoPad>({"explicit", "valid", "same_upper", "same_lower"}));
  members.read("ceil_mode", layer.ceil_mode, to_flag);

  members.read("count_padding", layer.count_padding, to_flag);
  members.read("divisor", layer.divisor, to_integer);
  members.read("p", layer.p, to_number);
  members.read("lp_mean", layer.lp_mean, to_flag);
  members.read("clamp", layer.clamp, to_clamp);
  members.read("input_quant", layer.input_quant, to_quantization);
  members.read("output_quant", layer.output_quant, to_quantization);
  members.read("convention", layer.convention,
               one_of<Convention>({"exact", "tflite", "tflite_mean", "onnxruntime", "pytorch"}));
  members.read("empty_value", layer.empty_value, to_number);
  members.read("mask", layer.mask, to_mask);
  members.read("index_base", layer.index_base, one_of<IndexBase>({"plane", "tensor", "tensor_column_major", "memory"}));
  members.read("output_dtype", layer.float_output, [&](const Json& value) {
    const DataType* const type = to_type(value);
    if (layer.type != nullptr && type != layer.type && type != &data_type_named("f32")) {
      expected("\"f32\" or the dtype", value);
    }
    return type != layer.type;
  });
  return layer;
}

// A key that the mode never looks at would make the line test something other than what it says.
void check_keys_of_mode(const Members& members, Mode mode) {
  if (mode == Mode::window) return;
  for (const char* key : {"kernel", "stride", "dilation", "pad_begin", "pad_end"}) {
    if (members.has(key)) malformed(std::string(key) + ": belongs to mode \"window\"");
  }
  if (mode == Mode::global && members.has("output_size")) malformed("output_size: mode \"global\" takes none");
}

void check_count(const std::string& key, std::size_t count, const Sizes& shape) {
  long double elements = 1;  // cannot overflow into a match, as an integer could
  for (const std::int64_t size : shape) elements *= static_cast<long double>(size);
  if (elements != static_cast<long double>(count)) {
    malformed(key + ": wrong count of values: " + std::to_string(count) + " for the shape " +
              excerpt(Json(shape).dump()));
  }
}

// A mask has the shape of the input, less its channels. The library refuses a shape that has no such axis.
void check_mask(const Layer& layer) {
  if (!layer.mask || layer.shape.size() < 3) return;
  Sizes cells = layer.shape;
  cells.erase(layer.layout == Layout::channels_last ? cells.end() - 1 : cells.begin() + 1);
  check_count("mask", layer.mask->size(), cells);
}

// Floats are rounded to their type later, since decimal text is seldom exact.
void check_values(const std::string& key, const std::vector<double>& values, const Sizes& shape, const DataType& type) {
  check_count(key, values.size(), shape);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double nearest = type.nearest(values[i]);
    if (type.is_float() ? std::isinf(nearest) != std::isinf(values[i]) : nearest != values[i]) {
      malformed(key + ": the value at position " + std::to_string(i) + " does not fit " + type.name);
    }
  }
}

}  // namespace

Case parse_case(std::string_view line, Data data) {
  const Json object = parse_shallow_object(line);
  Members members(object);
  Case result;
  result.layer = read_layer(members);

  std::string source;
  members.read("source", source, to_text, data == Data::required);
  members.read("error", result.must_be_refused, to_flag);
  const bool needs_data = data == Data::required && !result.must_be_refused;
  members.read("input", result.input, to_numbers, needs_data);
  members.read("output_shape", result.output_shape, to_sizes, needs_data);
  members.read("output", result.output, to_numbers, needs_data);
  members.read("indices", result.indices, to_sizes);
  auto tolerance = std::tie(result.absolute_tolerance, result.relative_tolerance);
  members.read("tolerance", tolerance, to_tolerance);
  members.finish();

  const Layer& layer = result.layer;
  check_keys_of_mode(members, layer.mode);
  if (result.must_be_refused) return result;
  if (members.has("input")) check_values("input", result.input, layer.shape, *layer.type);
  if (members.has("output")) check_values("output", result.output, result.output_shape, layer.output_type());
  check_mask(layer);
  if (result.indices && layer.mask) malformed("indices: a masked call gives none");
  if (result.indices) check_count("indices", result.indices->size(), result.output_shape);
  return result;
}

}  // namespace nnpool::tools
