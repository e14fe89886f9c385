#include "arrays.hpp"
#include "module.hpp"
#include "options.hpp"

namespace nnpool::python {
namespace {

constexpr const char* unpool_doc = R"(The inverse of a max with indices: stores each value at its index in a new array.

indices is int64 or int32, has the shape of values, and counts as index_base says. output_shape is the whole shape of
the result, in the same layout. Every output that no index names is fill.
Raises ValueError if an index lies outside its own plane.)";

nb::object max_unpool(nb::handle values, nb::handle indices, nb::handle output_shape, const char* layout, double fill,
                      const char* index_base) {
  const ReadArray given = read_array(values, "values");
  const ReadArray given_indices = read_array(indices, "indices");
  const bool narrow = given_indices.dtype() == nb::dtype<std::int32_t>();
  if (!narrow && given_indices.dtype() != nb::dtype<std::int64_t>())
    throw nb::type_error("indices: the types are int64 and int32");
  if (!same_shape(given, given_indices)) throw nb::value_error("indices: their shape is not that of values");

  nnpool_unpool_descriptor layer{};
  layer.size = sizeof layer;
  layer.layout = read_layout(layout);
  layer.type = type_of(given, "values");
  layer.input_shape = shape_of(given);
  layer.output_shape = read_dims(output_shape, 1, "output_shape");
  layer.fill = fill;
  layer.index_base = read_index_base(index_base);
  if (layer.output_shape.count > NNPOOL_MAX_DIMS) throw nb::value_error("output_shape: it has more than five axes");

  const ReadArray from = dense(given);
  const ReadArray places = dense(given_indices);
  const WriteArray output = allocate(layer.output_shape.count, layer.output_shape.values, dtype_of(layer.type));
  check(without_gil([&] {
    return narrow
               ? nnpool_max_unpool32(&layer, from.data(), static_cast<const std::int32_t*>(places.data()),
                                     output.data())
               : nnpool_max_unpool(&layer, from.data(), static_cast<const std::int64_t*>(places.data()), output.data());
  }));
  return to_python(output, values);
}

}  // namespace

void define_unpool(nb::module_& module) {
  using namespace nb::literals;
  module.def("max_unpool", max_unpool, "values"_a, "indices"_a, "output_shape"_a, nb::kw_only(),
             "layout"_a = "channels_first", "fill"_a = 0.0, "index_base"_a = "plane", unpool_doc);
}

}  // namespace nnpool::python
