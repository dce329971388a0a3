#pragma once

#include <span>
#include <string_view>

namespace discern::secrets {

// The shape of one vendor's credential.
struct Format {
  std::string_view kind;
  // Literals of three or more characters, separated by spaces. Only text that holds one is tried.
  std::string_view anchors;
  // RE2 syntax, with `@` for [A-Za-z0-9], `#` for [0-9a-f], `&` for [A-Za-z0-9_-] and `!` for
  // [A-Za-z0-9+/].
  std::string_view pattern;
};

// Formats that start with an anchor. The pattern is what follows it.
std::span<const Format> PrefixedFormats();

// Formats with an anchor inside. The pattern is all of it; a group, if any, is the secret part.
std::span<const Format> MarkedFormats();

// Whether `value` is one that a vendor's documentation or emulator publishes.
bool IsPublishedExample(std::string_view value);

}  // namespace discern::secrets
