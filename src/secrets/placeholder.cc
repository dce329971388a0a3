#include "secrets/placeholder.h"

#include <fmt/core.h>

#include "secrets/characters.h"

namespace discern::secrets {

std::string FormatPlaceholder(std::string_view kind, std::string_view id) {
  return fmt::format("{}{}_{}", kPlaceholderPrefix, kind, id);
}

std::vector<Placeholder> FindPlaceholders(std::string_view text) {
  constexpr size_t kMaxKindBytes = 40;
  const auto is_kind_char = [](char c) { return IsWordChar(c) && !IsUpper(c); };
  std::vector<Placeholder> found;
  for (size_t begin = text.find(kPlaceholderPrefix); begin != std::string_view::npos;
       begin = text.find(kPlaceholderPrefix, begin + 1)) {
    const size_t kind = begin + kPlaceholderPrefix.size();
    const size_t kind_limit = SkipWhile(text, kind, is_kind_char, kMaxKindBytes + 1);
    for (size_t id = kind + 2; id <= kind_limit; ++id) {
      if (text[id - 1] != '_' || SkipWhile(text, id, IsHex, kIdDigits) != id + kIdDigits) continue;
      found.push_back({begin, text.substr(begin, id + kIdDigits - begin),
                       text.substr(kind, id - 1 - kind), text.substr(id, kIdDigits)});
      break;
    }
  }
  return found;
}

}  // namespace discern::secrets
