// Turns one line of a case file into a JSON object.
#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace nnpool::tools {

using Json = nlohmann::json;

// The object's members may be flat lists or flat objects, and no key may be repeated. Memory is proportional to the
// line's length. Throws std::invalid_argument with the cause, in a few hundred bytes at most.
Json parse_shallow_object(std::string_view line);

}  // namespace nnpool::tools
