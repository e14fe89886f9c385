// Messages quote the file, where one key, name or value can be megabytes long.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nnpool::tools {

// Returns `text` on one line, with a question mark for each control character. Text of more than `most_bytes` is cut
// between two UTF-8 characters, and ends in "...".
inline std::string excerpt(std::string_view text, std::size_t most_bytes = 60) {
  const bool is_cut = text.size() > most_bytes;
  const auto continues_a_character = [&](std::size_t i) { return (text[i] & 0xC0) == 0x80; };
  while (is_cut && most_bytes > 0 && continues_a_character(most_bytes)) --most_bytes;
  std::string shown(text.substr(0, most_bytes));
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ') byte = '?';
  }
  return is_cut ? shown + "..." : shown;
}

}  // namespace nnpool::tools
