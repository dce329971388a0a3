#include "text/sentences.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::text {
namespace {

constexpr std::array<std::string_view, 6> kOtherFullStops = {"。", "！", "？", "।", "؟", "．"};
constexpr std::array<std::string_view, 19> kAbbreviations = {
    "mr",  "mrs", "ms", "dr",  "prof",   "st", "jr", "sr", "vs", "no",
    "inc", "ltd", "co", "fig", "approx", "ca", "cf", "mt", "bzw"};

// Whether the full stop that follows `before` belongs to an initial, abbreviation or list number.
bool EndsInAbbreviation(std::string_view before) {
  const size_t space = before.find_last_of(" \n\t(.");
  const std::string_view word = before.substr(space + 1);
  if (space == std::string_view::npos && std::ranges::all_of(word, IsDigit)) return true;
  if (CountCodePoints(word) == 1) return !IsDigit(word[0]) && word != ")";
  return std::ranges::any_of(kAbbreviations,
                             [&](auto known) { return EqualsIgnoringCase(word, known); });
}

bool WrapsInto(std::string_view before, std::string_view after) {
  constexpr size_t kWidestWrappedLine = 130;
  const std::string_view next =
      after.substr(std::min(after.find_first_not_of(" \t\r"), after.size()));
  if (next.empty() || before.size() - before.rfind('\n') > kWidestWrappedLine) return false;
  return IsLower(next[0]) || std::string_view(",.:;()=").contains(next[0]) || before.ends_with(',');
}

size_t ForcedCut(std::string_view window) {
  for (const std::string_view mark : {"\n", "; ", ", ", "、", "，", " "}) {
    const size_t at = window.rfind(mark);
    if (at != std::string_view::npos && at > window.size() / 2) return at + mark.size();
  }
  return window.size();
}

// The size of the sentence that `text` starts with.
size_t SentenceSize(std::string_view text, size_t most_bytes) {
  const size_t limit = std::max<size_t>(CodePointStart(text, most_bytes), 1);
  for (size_t at = 0; at < limit; ++at) {
    const char c = text[at];
    if (c == '\n' && !WrapsInto(Trim(text.substr(0, at)), text.substr(at + 1, most_bytes)))
      return at;
    if (c == '.' || c == '!' || c == '?') {
      const size_t end = std::min(text.substr(0, limit).find_first_not_of("\"')]*", at + 1), limit);
      const bool spaced = end == text.size() || IsSpace(text[end]);
      if (spaced && (c != '.' || !EndsInAbbreviation(text.substr(0, at)))) return end;
    } else if (static_cast<unsigned char>(c) >= 0xD8) {
      for (const std::string_view stop : kOtherFullStops) {
        if (text.substr(at).starts_with(stop)) return at + stop.size();
      }
    }
  }
  return limit == text.size() ? limit : ForcedCut(text.substr(0, limit));
}

}  // namespace

std::vector<Span> SplitSentences(std::string_view text, size_t most_bytes) {
  std::vector<Span> sentences;
  for (size_t at = 0; at < text.size();) {
    if (IsSpace(text[at])) {
      ++at;
      continue;
    }
    const size_t size = Trim(text.substr(at, SentenceSize(text.substr(at), most_bytes))).size();
    sentences.push_back({at, at + size});
    at += size;
  }
  return sentences;
}

}  // namespace discern::text
