#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace discern::index {

struct Definition {
  enum class Kind : std::uint8_t { kValue, kFunction, kType };

  std::string_view name;  // without qualifiers; for a heading, its whole text
  Kind kind = Kind::kValue;
};

// What a line of code defines, in any language with keywords or C-like signatures. It goes by the
// line's shape alone, which needs no grammar and survives broken code, but may err either way.
std::optional<Definition> ParseDefinition(std::string_view line);

}  // namespace discern::index
