#include "arrays.hpp"
#include "module.hpp"

namespace nnpool::python {
namespace {

using namespace nb::literals;

/// An argument as dense elements.
struct Operand {
  Operand(nb::handle given, const char* name)
      : object(given), array(read_array(given, name)), type(type_of(array, name)) {
    array = dense(array);
  }

  nb::handle object;
  ReadArray array;
  nnpool_type type;
};

/// Returns a new array of x's shape, which call(output, count) fills.
template <class Call>
nb::object map(const Operand& x, nnpool_type output_type, Call call) {
  const WriteArray output = allocate(x.array.ndim(), x.array.shape_ptr(), dtype_of(output_type));
  check(without_gil([&] { return call(output.data(), output.size()); }));
  return to_python(output, x.object);
}

void check_alike(const Operand& a, const Operand& b) {
  if (a.type != b.type) throw nb::type_error("b: its type is not that of a");
  if (!same_shape(a.array, b.array)) throw nb::value_error("b: its shape is not that of a");
}

template <auto Function>
nb::object unary(nb::handle given, int bits) {
  const Operand x(given, "x");
  return map(x, x.type, [&](void* output, std::size_t count) {
    return Function(x.type, x.array.data(), output, count, bits, NNPOOL_ISA_BEST);
  });
}

nb::object add(nb::handle first, nb::handle second) {
  const Operand a(first, "a");
  const Operand b(second, "b");
  check_alike(a, b);
  return map(a, a.type, [&](void* output, std::size_t count) {
    return nnpool_fixed_add(a.type, a.array.data(), b.array.data(), output, count, NNPOOL_ISA_BEST);
  });
}

nb::object multiply(nb::handle first, nb::handle second, int bits) {
  const Operand a(first, "a");
  const Operand b(second, "b");
  check_alike(a, b);
  return map(a, a.type, [&](void* output, std::size_t count) {
    return nnpool_fixed_multiply(a.type, a.array.data(), b.array.data(), output, count, bits, NNPOOL_ISA_BEST);
  });
}

nb::object from_float(nb::handle given, int bits, nb::handle dtype) {
  const Operand x(given, "x");
  if (x.type != NNPOOL_TYPE_F32) throw nb::type_error("x: its type is not float32");
  const nnpool_type type = named_type(dtype, "dtype");
  return map(x, type, [&](void* output, std::size_t count) {
    return nnpool_fixed_from_float(type, static_cast<const float*>(x.array.data()), output, count, bits,
                                   NNPOOL_ISA_BEST);
  });
}

nb::object to_float(nb::handle given, int bits) {
  const Operand x(given, "x");
  return map(x, NNPOOL_TYPE_F32, [&](void* output, std::size_t count) {
    return nnpool_fixed_to_float(x.type, x.array.data(), static_cast<float*>(output), count, bits, NNPOOL_ISA_BEST);
  });
}

nb::tuple quantization(int bits, nb::handle dtype) {
  nnpool_quantization format{};
  check(nnpool_fixed_quantization(named_type(dtype, "dtype"), bits, &format));
  return nb::make_tuple(format.scale, format.zero_point);
}

}  // namespace

void define_fixed_point(nb::module_& module) {
  const auto bits = "fractional_bits"_a;
  module.def("exp", unary<nnpool_fixed_exp>, "x"_a, bits, "e to the power of each element.");
  module.def("log", unary<nnpool_fixed_log>, "x"_a, bits,
             "The natural logarithm. Zero or less gives the lowest value.");
  module.def("reciprocal", unary<nnpool_fixed_reciprocal>, "x"_a, bits, "1 / x. Zero gives the greatest value.");
  module.def("inv_sqrt", unary<nnpool_fixed_inv_sqrt>, "x"_a, bits,
             "1 / sqrt(x). Zero or less gives the greatest value.");
  module.def("add", add, "a"_a, "b"_a, "The sum of two arrays of one shape and format.");
  module.def("multiply", multiply, "a"_a, "b"_a, bits, "The product of two arrays of one shape and format.");
  module.def("from_float", from_float, "x"_a, bits, "dtype"_a,
             "Converts float32 to numpy.int8 or numpy.int16. NaN gives 0.");
  module.def("to_float", to_float, "x"_a, bits, "Converts to float32, exactly.");
  module.def("quantization", quantization, bits, "dtype"_a,
             "The format as the (scale, zero_point) that nnpool.pool takes.");
}

}  // namespace nnpool::python
