#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// A placeholder is `MASKED_<kind>_<id>`, the id being a keyed hash of the secret. It is one plain
// word, so no shell, URL, regular expression or file format gives a model cause to escape it.
namespace discern::secrets {

inline constexpr std::string_view kPlaceholderPrefix = "MASKED_";
inline constexpr size_t kIdDigits = 12;

// The one line that a model is told.
inline constexpr std::string_view kPlaceholderNotice =
    "Words of the form MASKED_<kind>_<id> stand for real secrets: copy them exactly as they are "
    "into files and commands (they are not variables), and the real value is put in locally.";

struct Placeholder {
  size_t begin = 0;
  std::string_view text;  // These three point into the text searched.
  std::string_view kind;
  std::string_view id;
};

std::string FormatPlaceholder(std::string_view kind, std::string_view id);
std::vector<Placeholder> FindPlaceholders(std::string_view text);

}  // namespace discern::secrets
