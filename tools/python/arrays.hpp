// Takes arrays from Python, and hands new ones back.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nnpool/nnpool.h>

#include <cstddef>
#include <cstdint>

namespace nnpool::python {

namespace nb = nanobind;

using ReadArray = nb::ndarray<nb::ro, nb::device::cpu>;
using WriteArray = nb::ndarray<nb::device::cpu>;

/// Raises ValueError if the status is a refusal.
void check(const nnpool_status& status);

/// Raises TypeError, with the argument's name, unless `object` is an array on the CPU. Nothing is copied.
ReadArray read_array(nb::handle object, const char* name);

/// Raises TypeError if nnpool has no such element type.
nnpool_type type_of(const ReadArray& array, const char* name);

/// The element type that a NumPy type, such as numpy.float32, names.
nnpool_type named_type(nb::handle numpy_type, const char* name);

/// The array itself if it is dense and aligned, or else such a copy. A copy's elements are typed as plain integers.
ReadArray dense(const ReadArray& array);

/// As dense(), but spares any view whose strides nnpool accepts.
ReadArray poolable(const ReadArray& array);

bool same_shape(const ReadArray& a, const ReadArray& b);

/// Whether any element of one array is also in the other.
bool overlap(const ReadArray& a, const ReadArray& b);

nnpool_dims shape_of(const ReadArray& array);
nnpool_dims strides_of(const ReadArray& array);

nb::dlpack::dtype dtype_of(nnpool_type type);

/// A dense array whose elements are not yet set.
WriteArray allocate(std::size_t rank, const std::int64_t* shape, nb::dlpack::dtype dtype);

/// A PyTorch tensor if `model` is one, and otherwise a NumPy array. NumPy has no bfloat16, which gets a DLPack object.
nb::object to_python(const WriteArray& array, nb::handle model);

/// Returns call(), and lets other Python threads run meanwhile.
template <class Call>
nnpool_status without_gil(Call call) {
  const nb::gil_scoped_release released;
  return call();
}

}  // namespace nnpool::python
