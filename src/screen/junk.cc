#include "screen/junk.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/hash.h"
#include "base/strings.h"

namespace discern::screen {
namespace {

constexpr size_t kSampleBytes = 16'000;
constexpr size_t kFewestWords = 30;
constexpr auto kSalesTalk = std::to_array<std::string_view>(
    {"click here",  "buy now",       "order now",   "act now",       "limited time",
     "best price",  "lowest price",  "100% free",   "free download", "promo code",
     "coupon",      "casino",        "sponsored",   "advertisement", "you won't believe",
     "sign up now", "subscribe now", "lorem ipsum", "don't miss",    "cheap "});

// Where `value` lies between the ordinary and the certain, from 0 to 1.
double Scale(double value, double ordinary, double certain) {
  return std::clamp((value - ordinary) / (certain - ordinary), 0.0, 1.0);
}

size_t Occurrences(std::string_view text, std::string_view phrase) {
  size_t count = 0;
  for (size_t at = text.find(phrase); at != std::string_view::npos;
       at = text.find(phrase, at + 1)) {
    ++count;
  }
  return count;
}

// A hash of each run of three words. Code, logs and tables repeat by nature, and are left out.
std::vector<uint64_t> ProsePhrases(std::string_view text) {
  std::vector<uint64_t> phrases;
  for (const std::string_view line : SplitLines(text)) {
    const auto wordy = std::ranges::count_if(line, [](char c) { return IsAlpha(c) || c == ' '; });
    if (wordy * 10 < std::ssize(line) * 9) continue;
    std::vector<std::string_view> words = Split(line, ' ');
    std::erase(words, "");
    for (size_t i = 2; i < words.size(); ++i) {
      phrases.push_back(Hash64(words[i], Hash64(words[i - 1], Hash64(words[i - 2]))));
    }
  }
  return phrases;
}

}  // namespace

double JunkScore(std::string_view text) {
  const std::string sample = ToLower(text.substr(0, kSampleBytes));
  const auto words = static_cast<double>(std::ranges::count_if(sample, IsSpace));
  if (words < kFewestWords) return 0;

  std::vector<uint64_t> phrases = ProsePhrases(sample);
  std::ranges::sort(phrases);
  const auto repeats = static_cast<double>(std::ranges::unique(phrases).size());
  const double repetition = repeats / static_cast<double>(phrases.size() + kFewestWords);

  size_t sales = 0;
  for (const std::string_view phrase : kSalesTalk) {
    sales += std::min<size_t>(Occurrences(sample, phrase), 4);  // One may be the page's subject.
  }
  const auto links = static_cast<double>(Occurrences(sample, "://"));
  return 1 - ((1 - Scale(repetition, 0.35, 0.8)) * (1 - Scale(links / words, 0.2, 0.6)) *
              (1 - Scale(static_cast<double>(sales) / (words + 100), 0.008, 0.035)));
}

}  // namespace discern::screen
