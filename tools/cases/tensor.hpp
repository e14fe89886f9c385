// A dense buffer of any element type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cases/data_type.hpp"

namespace nnpool::tools {

class Tensor {
 public:
  // Zeros. The buffer starts on a cache line, as an engine's would, so that timings repeat.
  Tensor(const DataType& type, std::int64_t elements);
  // Each value is rounded to the type.
  Tensor(const DataType& type, const std::vector<double>& values);
  // The same values on every call: floats in [-1, 1), and integers over their whole range.
  static Tensor random(const DataType& type, std::int64_t elements);

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * type_->bytes; }
  std::byte* data() const { return storage_.get(); }
  double operator[](std::size_t index) const { return type_->load(data() + index * type_->bytes); }

 private:
  struct Release {
    void operator()(std::byte* storage) const;
  };

  void set(std::size_t index, double value) { type_->store(data() + index * type_->bytes, type_->nearest(value)); }

  const DataType* type_;
  std::size_t size_;
  std::unique_ptr<std::byte, Release> storage_;
};

}  // namespace nnpool::tools
