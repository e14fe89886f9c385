#include "cases/tensor.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <random>

namespace nnpool::tools {

constexpr std::align_val_t kCacheLine{64};

void Tensor::Release::operator()(std::byte* storage) const { ::operator delete(storage, kCacheLine); }

Tensor::Tensor(const DataType& type, std::int64_t elements)
    : type_(&type),
      size_(static_cast<std::size_t>(elements)),
      storage_(static_cast<std::byte*>(::operator new(bytes(), kCacheLine))) {
  std::memset(data(), 0, bytes());
}

Tensor::Tensor(const DataType& type, const std::vector<double>& values)
    : Tensor(type, static_cast<std::int64_t>(values.size())) {
  for (std::size_t i = 0; i < size_; ++i) set(i, values[i]);
}

Tensor Tensor::random(const DataType& type, std::int64_t elements) {
  // Drawing millions of values would take longer than timing the layer, so a prime number of them is repeated.
  constexpr std::size_t kPeriod = 65521;
  Tensor tensor(type, elements);
  std::minstd_rand generator;
  std::uniform_real_distribution<double> draw(type.is_float() ? -1 : type.lowest, type.is_float() ? 1 : type.highest);
  for (std::size_t i = 0; i < std::min(tensor.size(), kPeriod); ++i) tensor.set(i, draw(generator));
  for (std::size_t i = kPeriod; i < tensor.size(); i += kPeriod) {
    std::memcpy(tensor.data() + i * type.bytes, tensor.data(), std::min(tensor.size() - i, kPeriod) * type.bytes);
  }
  return tensor;
}

}  // namespace nnpool::tools
