// Converts keyword arguments to the C interface's values. Each error names its argument.
#pragma once

#include <nanobind/nanobind.h>
#include <nnpool/nnpool.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace nnpool::python {

namespace nb = nanobind;

nnpool_op read_op(const char* text);
nnpool_layout read_layout(const char* text);
nnpool_mode read_mode(const char* text);
nnpool_auto_pad read_auto_pad(const char* text);
nnpool_convention read_convention(const char* text);
nnpool_index_base read_index_base(const char* text);

/// A sequence of whole numbers, or one number that stands for `count` equal ones. None gives empty dims.
nnpool_dims read_dims(nb::handle value, std::size_t count, const char* name);

// None gives no value.
std::optional<std::int64_t> read_integer(nb::handle value, const char* name);
std::optional<double> read_real(nb::handle value, const char* name);
std::optional<nnpool_bounds> read_clamp(nb::handle value);
std::optional<nnpool_quantization> read_quantization(nb::handle value, const char* name);

}  // namespace nnpool::python
