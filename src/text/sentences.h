#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace discern::text {

// Bytes [begin, end) of some text.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view Of(std::string_view text) const {
    return text.substr(begin, size());
  }
  bool operator==(const Span&) const = default;
};

// Cuts text into sentences, whatever its letter case. They cover all but the white space between
// them. A line break ends one unless the line was merely wrapped, and one that would pass
// `most_bytes` is cut at a line break, clause or word.
std::vector<Span> SplitSentences(std::string_view text, size_t most_bytes);

}  // namespace discern::text
