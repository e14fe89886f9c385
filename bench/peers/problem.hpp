// A layer of bench/layers.jsonl in the terms that the peers take: one image, and an explicit window.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cases/layer.hpp"
#include "cases/tensor.hpp"

namespace nnpool::peers {

using tools::Sizes;

enum class Type { f32, u8, s8 };  // the 8-bit types have scale 1 and zero point 0

struct Problem {
  explicit Problem(const tools::Layer& layer);

  // The same kind of call on one channel and one window of two cells a side: the price of a peer's interface alone.
  Problem emptied() const;

  Problem as_channels_last() const;

  // Adds the batch and the channels to spatial sizes.
  Sizes shape(Sizes spatial, bool channels_are_last) const;
  std::int64_t input_cells() const { return tools::to_dims(input_size).elements(); }
  std::size_t input_bytes() const;
  std::size_t output_bytes() const;

  Op op;
  Type type;
  bool channels_last;
  bool ceil_mode;
  bool count_padding;
  bool global = false;
  bool has_window = true;  // false for uneven adaptive bins, which no peer offers
  std::int64_t channels;
  Sizes input_size, output_size, kernel, stride, pad_begin, pad_end;  // one value per spatial axis
  Sizes pad_end_for_floor;                                            // grown so that floor mode gives output_size
  const void* input = nullptr;
  void* output = nullptr;
};

// Max must be exact. Anything else may be off by one integer step, or by 1e-5 on inputs that lie in [-1, 1].
bool agrees(const Problem& problem, const tools::Tensor& output, const tools::Tensor& expected);

// The forms that some peer has, which are f32, and 8-bit max and average. `filter` is a regular expression over labels.
std::vector<tools::Layer> layers_with_peers(const std::string& filter);

// One way to compute a problem, set up and ready to be timed.
struct Entry {
  enum class Role {
    ours,
    peer,
    overhead,  // a peer on an emptied problem
    floor,
  };
  Role role;
  std::string library;
  std::string method;
  std::function<void()> run;
};

}  // namespace nnpool::peers
