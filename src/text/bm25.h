#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace discern::text {

// How much a term tells, when `holding` of `total` texts have it.
inline double Rarity(double holding, double total) {
  return std::log(1 + (total - holding + 0.5) / (holding + 0.5));
}

// The share of its rarity that a term earns from `count` uses in a text; it nears 1 + k1.
inline double Saturation(double count, double length_over_average, double k1 = 1.2,
                         double b = 0.75) {
  return count * (k1 + 1) / (count + k1 * (1 - b + b * length_over_average));
}

// The uses of a query's terms in one text.
struct TermCounts {
  std::vector<uint32_t> counts;  // by term; empty when there are none
  size_t length = 0;             // of the text, in words

  void Add(const TermCounts& other);
};

// The topic words of a question, matched by stem, and each two that stand side by side in it.
// Counting needs no index, so it suits text that is ranked once.
class Query {
 public:
  explicit Query(std::string_view question);

  [[nodiscard]] TermCounts Count(std::string_view text) const;

  // The BM25 score of each text, with statistics from these texts alone.
  [[nodiscard]] std::vector<double> Score(std::span<const TermCounts> texts) const;

  // The share of the question's words that a text holds.
  [[nodiscard]] double Coverage(const TermCounts& text) const;

 private:
  [[nodiscard]] int Match(std::string_view word) const;

  bool english_;
  std::vector<std::string> stems_;          // terms 0 … n - 1
  std::vector<std::pair<int, int>> pairs_;  // the terms after them
};

}  // namespace discern::text
