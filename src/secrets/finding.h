#pragma once

#include <cstddef>
#include <string_view>

namespace discern::secrets {

// Where a secret lies in a text, and why it is taken for one.
struct Finding {
  size_t begin = 0;  // Bytes.
  size_t end = 0;
  // What it is ("github_token", "password"). Lives as long as the Scrubber that found it.
  std::string_view kind;
  // What recognised it: "format", "private-key", "url", "header", "command", "assignment",
  // "custom", or "repeat" for a value recognised elsewhere.
  std::string_view rule;

  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }
};

}  // namespace discern::secrets
