#include "cases/case_reader.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace nnpool::tools {

CaseReader::CaseReader(std::istream& stream, std::string name, Data data)
    : stream_(stream), name_(std::move(name)), data_(data), buffer_(new char[kLongestLine + 1]) {}

std::string CaseReader::location() const {
  return name_ + ":" + std::to_string(std::max<std::size_t>(line_number_, 1));
}

void CaseReader::fail(const std::string& cause) const { throw std::invalid_argument(location() + ": " + cause); }

std::optional<std::string_view> CaseReader::next_line() {
  if (finished_) return std::nullopt;
  stream_.getline(buffer_.get(), kLongestLine + 1);
  const auto extracted = static_cast<std::size_t>(stream_.gcount());
  if (extracted > 0) ++line_number_;
  if (stream_) return std::string_view(buffer_.get(), stream_.eof() ? extracted : extracted - 1);

  finished_ = true;
  if (extracted == kLongestLine) fail("the line is over the limit of " + std::to_string(kLongestLine >> 20) + " MiB");
  if (!stream_.eof()) throw std::invalid_argument(name_ + ": cannot be read");
  if (!found_text_) fail("the file holds no case");
  return std::nullopt;
}

std::optional<Case> CaseReader::next() {
  constexpr std::string_view kSpaceAndByteOrderMark = " \t\r\xEF\xBB\xBF";
  while (const std::optional<std::string_view> line = next_line()) {
    if (line->find_first_not_of(kSpaceAndByteOrderMark) == std::string_view::npos) continue;
    found_text_ = true;
    Case result;
    try {
      result = parse_case(*line, data_);
    } catch (const std::invalid_argument& error) {
      fail(error.what());
    }
    const auto [first_use, is_new] = line_of_name_.emplace(result.layer.name, line_number_);
    if (!is_new) fail("name: already used on line " + std::to_string(first_use->second));
    return result;
  }
  return std::nullopt;
}

}  // namespace nnpool::tools
