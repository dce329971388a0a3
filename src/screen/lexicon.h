#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace discern::screen {

// What a run of words is about: the sum of their vectors, in which rare words weigh more.
using Topic = std::array<float, 64>;

float Cosine(const Topic& a, const Topic& b);

struct Word {
  static constexpr int32_t kUnknown = -1;

  uint32_t hash = 0;
  int32_t id = kUnknown;  // Its place in the lexicon, frequent words first.
};

// Common English words, each with a small vector.
class Lexicon {
 public:
  // `weights` must outlive the lexicon.
  explicit Lexicon(std::string_view weights);

  // The words of `text`, regardless of case. All numbers are one word; each Chinese or Japanese
  // character, and each of `?`, `:`, `"`, `=` and "`", is a word too.
  [[nodiscard]] std::vector<Word> Words(std::string_view text) const;
  [[nodiscard]] Topic TopicOf(const std::vector<Word>& words) const;
  [[nodiscard]] size_t size() const { return vectors_.size() / Topic().size(); }

 private:
  [[nodiscard]] size_t SlotOf(uint32_t hash) const;

  std::string_view vectors_;
  std::vector<Word> slots_;
};

}  // namespace discern::screen
