// A strided tensor between guard pages. Its gaps hold a known byte, or are guard pages where they are wide enough.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "nnpool/testing/conditions.hpp"
#include "nnpool/testing/guarded_buffer.hpp"
#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {

// Elements are numbered as in a dense tensor, of which there must be at least one. They may lie in any order, and
// several may share a place.
class GuardedTensor {
 public:
  GuardedTensor(const Dims& shape, const Dims& strides, std::size_t element_bytes, Placement placement,
                unsigned char filler)
      : element_bytes_(element_bytes),
        filler_(filler),
        offsets_(byte_offsets(shape, strides_of(shape, strides), element_bytes)),
        bytes_(offsets_.back() + element_bytes, placement.guard, placement.margin * element_bytes) {
    add_gap(data() - bytes_.room_before(), data());
    add_gap(data() + bytes_.size(), data() + bytes_.size() + bytes_.room_after());
    std::vector<std::size_t> in_order = offsets_;
    if (!std::is_sorted(in_order.begin(), in_order.end())) std::sort(in_order.begin(), in_order.end());
    for (std::size_t i = 1; i < size(); ++i) {
      const std::size_t begin = in_order[i - 1] + element_bytes;
      if (begin >= in_order[i]) continue;
      const auto [first, last] = bytes_.forbid(begin, in_order[i]);
      add_gap(data() + begin, data() + first);
      add_gap(data() + last, data() + in_order[i]);
    }
  }

  unsigned char* data() const { return bytes_.data(); }
  std::size_t size() const { return offsets_.size(); }
  unsigned char* element(std::size_t place) const { return data() + offsets_[place]; }

  std::uint64_t bits(std::size_t place) const {
    if (element_bytes_ == 1) return *element(place);
    if (element_bytes_ == 2) return codec::read<std::uint16_t>(element(place));
    if (element_bytes_ == 4) return codec::read<std::uint32_t>(element(place));
    return codec::read<std::uint64_t>(element(place));
  }

  // Stores as many of the low bits as an element has.
  void set_bits(std::size_t place, std::uint64_t bits) const {
    const auto put = [&](auto narrow) { std::memcpy(element(place), &narrow, sizeof narrow); };
    if (element_bytes_ == 1) put(static_cast<std::uint8_t>(bits));
    if (element_bytes_ == 2) put(static_cast<std::uint16_t>(bits));
    if (element_bytes_ == 4) put(static_cast<std::uint32_t>(bits));
    if (element_bytes_ == 8) put(bits);
  }

  // Whether every byte in and round the tensor that belongs to no element is as it was made.
  bool gaps_are_intact() const {
    return std::all_of(gaps_.begin(), gaps_.end(), [&](const auto& gap) {
      return *gap.first == filler_ && std::memcmp(gap.first, gap.first + 1, gap.second - 1) == 0;
    });
  }

 private:
  static std::vector<std::size_t> byte_offsets(const Dims& shape, const Dims& strides, std::size_t element_bytes) {
    std::vector<std::size_t> offsets(static_cast<std::size_t>(shape.elements()));
    std::size_t block = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      const std::size_t step = static_cast<std::size_t>(strides[axis]) * element_bytes;
      const std::size_t end = block * static_cast<std::size_t>(shape[axis]);
      for (std::size_t place = block; place < end; ++place) offsets[place] = offsets[place - block] + step;
      block = end;
    }
    return offsets;
  }

  void add_gap(unsigned char* begin, const unsigned char* end) {
    if (begin == end) return;
    gaps_.emplace_back(begin, static_cast<std::size_t>(end - begin));
    std::memset(begin, filler_, gaps_.back().second);
  }

  std::size_t element_bytes_;
  unsigned char filler_;
  std::vector<std::size_t> offsets_;
  GuardedBytes bytes_;
  std::vector<std::pair<const unsigned char*, std::size_t>> gaps_;
};

}  // namespace nnpool::testing
