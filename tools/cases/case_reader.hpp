// Reads a case file one line at a time, so that memory depends on the longest line and not on the file.
#pragma once

#include <cstddef>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "cases/case.hpp"

namespace nnpool::tools {

class CaseReader {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{32} << 20;
  // Names are printed in every message and benchmark row, so a longer one is cut, and gains its line's number.
  static constexpr std::size_t kLongestName = 200;

  // `name` is what messages call the stream.
  CaseReader(std::istream& stream, std::string name, Data data);

  // The next case, or nothing at the end. Throws std::invalid_argument with "file:line: cause" for a malformed line,
  // after which reading may go on, and once for a file that is unreadable or holds no case.
  std::optional<Case> next();

  // "file:line" of the case read last.
  std::string location() const;

 private:
  [[noreturn]] void fail(const std::string& cause) const;
  void skip_rest_of_long_line();
  std::optional<std::string_view> next_line();
  void register_name(std::string& name);

  std::istream& stream_;
  std::string name_;
  Data data_;
  std::unique_ptr<char[]> buffer_;
  std::size_t line_number_ = 0;
  bool found_text_ = false;
  bool finished_ = false;
  bool in_long_line_ = false;
  // A name is remembered by its beginning and its hash, so that long ones do not pile up.
  std::map<std::pair<std::string, std::size_t>, std::size_t> line_of_name_;
};

}  // namespace nnpool::tools
