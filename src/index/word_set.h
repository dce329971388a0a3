#pragma once

#include <string_view>
#include <unordered_set>

#include "base/strings.h"

namespace discern::index {

// A set written as one string of words between spaces, which must outlive it.
class WordSet {
 public:
  explicit WordSet(std::string_view words) {
    for (const std::string_view word : Split(words, ' ')) words_.insert(word);
  }

  [[nodiscard]] bool Has(std::string_view word) const { return words_.contains(word); }

 private:
  std::unordered_set<std::string_view> words_;
};

}  // namespace discern::index
