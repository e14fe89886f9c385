#include "cases/json_line.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "cases/excerpt.hpp"

namespace nnpool::tools {
namespace {

[[noreturn]] void malformed(const std::string& cause) { throw std::invalid_argument(cause); }

// The parser on its own would keep the last of two equal keys, and nest as deep as memory allows.
class ShapeCheck {
 public:
  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth == 0 && (event == Event::array_start || event == Event::value)) {
      malformed("expected one JSON object on each line");
    }
    if (depth > 1 && (event == Event::object_start || event == Event::array_start)) {
      malformed(outer_key_ + ": is nested; lists must be flat");
    }
    if (event == Event::key) add_key(depth == 1, parsed.get_ref<const std::string&>());
    return true;
  }

 private:
  static constexpr int kMostKeys = 100;

  void add_key(bool is_outer, const std::string& key) {
    if (is_outer) {
      outer_key_ = excerpt(key);
      inner_keys_.clear();
    }
    if (!(is_outer ? outer_keys_ : inner_keys_).insert(key).second) malformed("repeated key \"" + excerpt(key) + "\"");
    if (++keys_ > kMostKeys) malformed("too many keys");
  }

  std::set<std::string> outer_keys_, inner_keys_;
  std::string outer_key_;
  int keys_ = 0;
};

// The run of letters and minus signs that holds a position of the line, if there is one.
std::string_view word_at(std::string_view line, std::size_t position) {
  const auto in_word = [&](std::size_t i) {
    return i < line.size() && (std::isalpha(static_cast<unsigned char>(line[i])) != 0 || line[i] == '-');
  };
  if (!in_word(position)) return {};
  std::size_t begin = position;
  std::size_t end = position;
  while (begin > 0 && in_word(begin - 1)) --begin;
  while (in_word(end)) ++end;
  return line.substr(begin, end - begin);
}

// What a case file has in place of a bare word that Python, NumPy or printf writes; null for any other word.
const char* replacement_for(std::string_view word) {
  constexpr std::pair<std::string_view, const char*> kReplacements[] = {
      {"nan", R"("nan")"},      {"-nan", R"("nan")"},  {"inf", R"("inf")"},
      {"infinity", R"("inf")"}, {"-inf", R"("-inf")"}, {"-infinity", R"("-inf")"},
      {"true", "true"},         {"false", "false"},    {"none", "null"}};
  const auto same_letter = [](unsigned char written, char lower) { return std::tolower(written) == lower; };
  for (const auto& [bare, replacement] : kReplacements) {
    if (word == replacement) break;  // The word is right, and the fault lies before it.
    if (std::equal(word.begin(), word.end(), bare.begin(), bare.end(), same_letter)) return replacement;
  }
  return nullptr;
}

// The parser's own message, less its error number and its count of lines within the one that it was given.
std::string cause_of(const Json::exception& error) {
  constexpr std::size_t kMostBytes = 200;
  std::string_view message = error.what();
  message.remove_prefix(message.find("] ") + 2);
  const std::size_t column = message.find("column ");
  return excerpt(message.substr(column == std::string_view::npos ? 0 : column), kMostBytes);
}

}  // namespace

Json parse_shallow_object(std::string_view line) {
  // The parser would take a NUL for the end of the line.
  if (const std::size_t nul = line.find('\0'); nul != std::string_view::npos) {
    malformed("not valid JSON: column " + std::to_string(nul + 1) + " holds a NUL byte; the file must be UTF-8 text");
  }
  try {
    return Json::parse(line, ShapeCheck());
  } catch (const Json::parse_error& error) {
    const std::string_view word = word_at(line, error.byte - 1);
    const char* replacement = replacement_for(word);
    if (replacement == nullptr) malformed("not valid JSON: " + cause_of(error));
    malformed("not valid JSON: column " + std::to_string(word.data() - line.data() + 1) + ": write " + replacement +
              " in place of the bare " + std::string(word));
  } catch (const Json::exception& error) {
    malformed("not valid JSON: " + cause_of(error));
  }
}

}  // namespace nnpool::tools
