#include <nnpool/nnpool.h>

#include <limits>
#include <nnpool/unpool.hpp>
#include <type_traits>

#include "types.hpp"
#include "values.hpp"

namespace nnpool::c {
namespace {

template <class T>
Result<T> stored_fill(double fill) noexcept {
  if constexpr (std::is_integral_v<T>) {
    const bool in_range = fill >= std::numeric_limits<T>::min() && fill <= std::numeric_limits<T>::max();
    if (!in_range || static_cast<T>(fill) != fill) return invalid("fill: not a value of the integer type");
    return static_cast<T>(fill);
  } else {
    return static_cast<T>(static_cast<float>(fill));
  }
}

template <class Index>
Status unpool(const nnpool_unpool_descriptor* descriptor, const void* values, const Index* indices,
              void* output) noexcept {
  const Status status = check_sized(descriptor);
  if (!status) return status;
  return with_type(descriptor->type, "type: not an NNPOOL_TYPE enumerator", [&](auto element) -> Status {
    using T = decltype(element);
    if (!is_aligned<T>(values) || !is_aligned<Index>(indices) || !is_aligned<T>(output)) {
      return invalid("values, indices or output: the pointer is not aligned for its type");
    }
    const Result<T> fill = stored_fill<T>(descriptor->fill);
    if (!fill) return fill.status();
    return max_unpool(static_cast<Layout>(descriptor->layout), from_c(descriptor->input_shape),
                      static_cast<const T*>(values), indices, from_c(descriptor->output_shape), static_cast<T*>(output),
                      *fill, static_cast<IndexBase>(descriptor->index_base));
  });
}

}  // namespace
}  // namespace nnpool::c

using namespace nnpool::c;

nnpool_status nnpool_max_unpool(const nnpool_unpool_descriptor* descriptor, const void* values, const int64_t* indices,
                                void* output) {
  return to_c(unpool(descriptor, values, indices, output));
}

nnpool_status nnpool_max_unpool32(const nnpool_unpool_descriptor* descriptor, const void* values,
                                  const int32_t* indices, void* output) {
  return to_c(unpool(descriptor, values, indices, output));
}
