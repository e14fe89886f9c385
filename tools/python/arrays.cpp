#include "arrays.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace nnpool::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr nb::dlpack::dtype make_dtype(Code code, std::uint8_t bits) {
  return {static_cast<std::uint8_t>(code), bits, 1};
}

struct ElementType {
  nnpool_type type;
  nb::dlpack::dtype dtype;
  char numpy_code;
};

constexpr ElementType element_types[] = {
    {NNPOOL_TYPE_F32, make_dtype(Code::Float, 32), 'f'}, {NNPOOL_TYPE_F16, make_dtype(Code::Float, 16), 'e'},
    {NNPOOL_TYPE_BF16, make_dtype(Code::Bfloat, 16), 0}, {NNPOOL_TYPE_S8, make_dtype(Code::Int, 8), 'b'},
    {NNPOOL_TYPE_U8, make_dtype(Code::UInt, 8), 'B'},    {NNPOOL_TYPE_S16, make_dtype(Code::Int, 16), 'h'}};

template <class Matches>
nnpool_type find_type(const char* name, Matches matches) {
  for (const ElementType& element : element_types) {
    if (matches(element)) return element.type;
  }
  throw nb::type_error(
      (name + std::string(": the types are float32, float16, bfloat16, int8, uint8 and int16")).c_str());
}

/// A NumPy view that types the elements as integers, so that NumPy can copy and compare views of any type.
nb::object raw_view(const ReadArray& array) {
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return nb::ndarray<nb::numpy, nb::ro>(array.data(), shape.size(), shape.data(), {}, array.stride_ptr(),
                                        make_dtype(Code::UInt, array.dtype().bits))
      .cast(nb::rv_policy::reference);
}

ReadArray copy_of(const ReadArray& array) { return nb::cast<ReadArray>(raw_view(array).attr("copy")()); }

bool is_aligned(const ReadArray& array) {
  return reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() == 0;
}

/// The address of an array's lowest byte, and the one after its highest. The array is not empty.
std::pair<std::intptr_t, std::intptr_t> extent_of(const ReadArray& array) {
  const auto element_bytes = static_cast<std::intptr_t>(array.itemsize());
  std::pair extent(reinterpret_cast<std::intptr_t>(array.data()),
                   reinterpret_cast<std::intptr_t>(array.data()) + element_bytes);
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const auto reach = static_cast<std::intptr_t>((array.shape_ptr()[axis] - 1) * array.stride(axis)) * element_bytes;
    (reach < 0 ? extent.first : extent.second) += reach;
  }
  return extent;
}

bool is_torch(nb::handle object) { return nb::hasattr(object, "__torch_function__"); }

/// A function of torch.utils.dlpack. Those that take or give capsules are microseconds quicker than a tensor's methods.
nb::object torch_dlpack(const char* function) {
  return nb::handle(PyImport_GetModuleDict())["torch.utils.dlpack"].attr(function);
}

nnpool_dims make_dims(std::size_t count, const std::int64_t* values) {
  nnpool_dims dims{count, {}};
  std::copy_n(values, std::min<std::size_t>(count, NNPOOL_MAX_DIMS), dims.values);
  return dims;
}

}  // namespace

void check(const nnpool_status& status) {
  if (status.code != NNPOOL_OK) throw nb::value_error(status.message);
}

ReadArray read_array(nb::handle object, const char* name) {
  ReadArray array;
  const nb::object source = is_torch(object) ? torch_dlpack("to_dlpack")(object) : nb::borrow(object);
  if (object.is_none() || !nb::try_cast(source, array, /*convert=*/false)) {
    throw nb::type_error(
        (name + std::string(": not a CPU array of numbers with DLPack or the buffer protocol")).c_str());
  }
  return array;
}

nnpool_type type_of(const ReadArray& array, const char* name) {
  return find_type(name, [&](const ElementType& element) { return element.dtype == array.dtype(); });
}

nnpool_type named_type(nb::handle numpy_type, const char* name) {
  const char code = *nb::str(nb::module_::import_("numpy").attr("dtype")(numpy_type).attr("char")).c_str();
  return find_type(name, [&](const ElementType& element) { return element.numpy_code == code; });
}

nb::dlpack::dtype dtype_of(nnpool_type type) { return element_types[type - NNPOOL_TYPE_F32].dtype; }

ReadArray dense(const ReadArray& array) {
  if (array.size() == 0) return array;
  bool is_dense = is_aligned(array);
  std::int64_t span = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0; span *= array.shape_ptr()[axis]) {
    is_dense = is_dense && (array.shape(axis) == 1 || array.stride(axis) == span);
  }
  return is_dense ? array : copy_of(array);
}

ReadArray poolable(const ReadArray& array) {
  if (array.size() == 0) return array;
  bool accepted = is_aligned(array);
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const bool is_last = axis + 1 == array.ndim();
    accepted = accepted && (array.shape(axis) == 1 || (is_last ? array.stride(axis) == 1 : array.stride(axis) >= 0));
  }
  return accepted ? array : copy_of(array);
}

bool same_shape(const ReadArray& a, const ReadArray& b) {
  return std::equal(a.shape_ptr(), a.shape_ptr() + a.ndim(), b.shape_ptr(), b.shape_ptr() + b.ndim());
}

bool overlap(const ReadArray& a, const ReadArray& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto first = extent_of(a);
  const auto second = extent_of(b);
  if (first.second <= second.first || second.second <= first.first) return false;
  // Two slices of one buffer may interleave and still share no element.
  return nb::cast<bool>(nb::module_::import_("numpy").attr("shares_memory")(raw_view(a), raw_view(b)));
}

nnpool_dims shape_of(const ReadArray& array) { return make_dims(array.ndim(), array.shape_ptr()); }

// An empty array may have any strides.
nnpool_dims strides_of(const ReadArray& array) {
  return make_dims(array.size() == 0 ? 0 : array.ndim(), array.stride_ptr());
}

WriteArray allocate(std::size_t rank, const std::int64_t* shape, nb::dlpack::dtype dtype) {
  constexpr std::size_t cache_line = 64;
  const std::vector<std::size_t> sizes(shape, shape + rank);
  std::size_t bytes = dtype.bits / 8;
  for (const std::size_t size : sizes) {
    if (size != 0 && bytes > PTRDIFF_MAX / size) throw nb::value_error("output_shape: a size is negative or too large");
    bytes *= size;
  }
  // Aligning by hand is several times quicker than the allocator's own way.
  std::size_t room = bytes + cache_line;
  void* data = ::operator new(room);
  const nb::capsule owner(data, [](void* memory) noexcept { ::operator delete(memory); });
  std::align(cache_line, bytes, data, room);
  return {data, rank, sizes.data(), owner, nullptr, dtype};
}

nb::object to_python(const WriteArray& array, nb::handle model) {
  if (is_torch(model)) return torch_dlpack("from_dlpack")(array);
  if (array.dtype() == dtype_of(NNPOOL_TYPE_BF16)) return nb::ndarray<nb::array_api>(array).cast();
  return nb::ndarray<nb::numpy>(array).cast();
}

}  // namespace nnpool::python
