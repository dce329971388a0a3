#pragma once

#include <cstddef>
#include <string_view>

namespace discern {

// At most the first `count` code points, less the part of any ASCII word that the cut would split:
// half a key is no longer recognised, and so would not be masked. For text not yet scrubbed.
std::string_view FirstWholeWords(std::string_view text, size_t count);

// Up to the first line feed, or all of `text`.
inline std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

inline std::string_view WithoutFinalSlashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

}  // namespace discern
