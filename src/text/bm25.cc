#include "text/bm25.h"

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "text/language.h"
#include "text/words.h"

namespace discern::text {
namespace {

constexpr size_t kMostWords = 64;
constexpr double kPairWeight = 0.3;

// Cutting long words short stands in for a stemmer in most inflected languages.
std::string RoughStem(std::string_view word) {
  constexpr size_t kLetters = 5;
  return std::string(std::ranges::any_of(word, IsDigit) ? word : FirstCodePoints(word, kLetters));
}

}  // namespace

void TermCounts::Add(const TermCounts& other) {
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (size_t term = 0; term < other.counts.size(); ++term) counts[term] += other.counts[term];
  length += other.length;
}

Query::Query(std::string_view question) : english_(GuessLanguage(question).english) {
  int previous = -1;
  Words words(question);
  for (auto word = words.Next(); !word.empty() && pairs_.size() < kMostWords; word = words.Next()) {
    if (english_ && IsStopWord(word)) continue;
    if (Match(word) < 0) stems_.push_back(english_ ? Stem(word) : RoughStem(word));
    const int term = Match(word);
    if (previous >= 0 && term >= 0) pairs_.emplace_back(previous, term);
    previous = term;
  }
}

int Query::Match(std::string_view word) const {
  // A stem starts as its word does, which spares nearly every word the stemmer.
  const auto starts_alike = [&](const std::string& stem) {
    return stem[0] == word[0] && (stem.size() < 3 || word.size() < 2 || stem[1] == word[1]);
  };
  if (std::ranges::none_of(stems_, starts_alike)) return -1;
  const auto found = std::ranges::find(stems_, english_ ? Stem(word) : RoughStem(word));
  return found == stems_.end() ? -1 : static_cast<int>(found - stems_.begin());
}

TermCounts Query::Count(std::string_view text) const {
  TermCounts found;
  int previous = -1;
  Words words(text);
  for (auto word = words.Next(); !word.empty(); word = words.Next()) {
    ++found.length;
    const int term = Match(word);
    if (term >= 0) {
      found.counts.resize(stems_.size() + pairs_.size());
      ++found.counts[term];
      const auto pair = std::ranges::find(pairs_, std::pair(previous, term));
      if (pair != pairs_.end()) ++found.counts[stems_.size() + (pair - pairs_.begin())];
    } else if (previous >= 0 && english_ && IsStopWord(word)) {
      continue;
    }
    previous = term;
  }
  return found;
}

std::vector<double> Query::Score(std::span<const TermCounts> texts) const {
  const auto total = static_cast<double>(texts.size());
  std::vector<double> holding(stems_.size() + pairs_.size());
  double length = 1;
  for (const TermCounts& text : texts) {
    length += static_cast<double>(text.length);
    for (size_t term = 0; term < text.counts.size(); ++term)
      holding[term] += text.counts[term] > 0 ? 1 : 0;
  }
  std::vector<double> scores;
  scores.reserve(texts.size());
  for (const TermCounts& text : texts) {
    double score = 0;
    for (size_t term = 0; term < text.counts.size(); ++term) {
      if (text.counts[term] == 0) continue;
      score += (term < stems_.size() ? 1 : kPairWeight) * Rarity(holding[term], total) *
               Saturation(text.counts[term], static_cast<double>(text.length) * total / length);
    }
    scores.push_back(score);
  }
  return scores;
}

double Query::Coverage(const TermCounts& text) const {
  if (text.counts.empty()) return 0;
  const auto words = std::span(text.counts).first(stems_.size());
  return 1 - static_cast<double>(std::ranges::count(words, 0)) / static_cast<double>(words.size());
}

}  // namespace discern::text
