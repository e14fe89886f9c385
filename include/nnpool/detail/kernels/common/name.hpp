// Kernel names, built during compilation from the template arguments so that they cannot drift from the code.
//
// The grammar is op_family[_window][_variant], as in max_rowpair_3x3s1_registers. The reducer gives `op`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The concatenation of its arguments, which are strings, other names and single digits.
struct Name {
  Array<char, 64> text = {};
  Offset size = 0;

  template <class... Parts>
  constexpr explicit Name(const Parts&... parts) {
    (append(parts), ...);
  }

  /// A hash of the second word.
  constexpr std::uint32_t family() const {
    Offset at = 0;
    while (text[at] != '_') ++at;
    std::uint32_t hash = 0;
    while (text[++at] != '_' && at < size) hash = hash * 31 + static_cast<std::uint32_t>(text[at]);
    return hash;
  }

 private:
  constexpr void append(const char* part) {
    while (*part != 0) text[size++] = *part++;
  }
  constexpr void append(const Name& part) { append(part.text); }
  constexpr void append(int digit) { text[size++] = "0123456789"[digit]; }
};

/// The families that a twin of another may replace.
inline constexpr std::uint32_t general_family = Name("_general").family();
inline constexpr std::uint32_t lines_family = Name("_lines").family();
inline constexpr std::uint32_t stream_family = Name("_stream").family();
inline constexpr std::uint32_t strip_family = Name("_strip").family();
inline constexpr std::uint32_t tap_list_family = Name("_taplist").family();

/// A square window of K taps a side and its stride, as in 3x3s2.
template <int K, int S>
inline constexpr Name square_window = Name(K, "x", K, "s", S);

/// A name with no room to spare, which is all that reaches the program.
template <Offset Size>
struct StoredName {
  Array<char, Size + 1> text = {};

  constexpr explicit StoredName(const Name& name) {
    for (Offset i = 0; i < Size; ++i) text[i] = name.text[i];
  }
};

/// A twin has the name of its narrower self, and one more word.
template <class Loop, bool IsTwin>
inline constexpr Name full_name = Name(Loop::name, IsTwin ? "_wide" : "");

template <class Loop, bool IsTwin>
inline constexpr StoredName<full_name<Loop, IsTwin>.size> stored_name =
    StoredName<full_name<Loop, IsTwin>.size>(full_name<Loop, IsTwin>);

/// Whether no two of `count` kernels have the same name. Tests and benchmarks tell kernels apart by nothing else.
template <class Entry>
constexpr bool has_unique_names(const Entry* kernels, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const char* a = kernels[i].name;
      const char* b = kernels[j].name;
      while (*a != 0 && *a == *b) {
        ++a;
        ++b;
      }
      if (*a == *b) return false;
    }
  }
  return true;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
