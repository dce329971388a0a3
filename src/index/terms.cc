#include "index/terms.h"

#include <algorithm>

#include "base/hash.h"
#include "base/utf8.h"
#include "text/words.h"

namespace discern::index {
namespace {

// Longer runs are encoded data.
constexpr size_t kMaxIdentifierBytes = 80;
constexpr size_t kMaxKnownWords = 100'000;
// Outside English, a word's first letters stand in for its stem.
constexpr size_t kForeignStemLetters = 5;

// Code names a thing after what it does, so the doer and the deed should meet: handler, handling.
std::string CodeStem(std::string_view word) {
  std::string stem = text::Stem(word);
  if (stem.size() >= 6 && (stem.ends_with("er") || stem.ends_with("or"))) {
    stem.resize(stem.size() - 2);
    const char last = stem.back();
    if (last == stem[stem.size() - 2] && last != 'l' && last != 's' && last != 'z') stem.pop_back();
  }
  if (stem.size() >= 5 && stem.back() == 'e') stem.pop_back();
  return stem;
}

}  // namespace

Term TermOf(std::string_view word) {
  const bool ascii = std::ranges::all_of(word, IsAlnum);
  return static_cast<Term>(ascii ? Hash64(CodeStem(word))
                                 : Hash64(FirstCodePoints(word, kForeignStemLetters)));
}

std::vector<std::string_view> IdentifierParts(std::string_view identifier) {
  std::vector<std::string_view> parts;
  const auto run = [&](size_t at, bool (*belongs)(char)) {
    while (at < identifier.size() && belongs(identifier[at])) ++at;
    return at;
  };
  for (size_t start = 0; start < identifier.size();) {
    const size_t capitals = run(start, IsUpper);
    size_t end = run(capitals, IsLower);
    // The last capital of HTTPServer starts the next part, but not that of URLs.
    if (capitals > start + 1 && end > capitals + static_cast<size_t>(identifier[end - 1] == 's')) {
      end = capitals - 1;
    }
    if (end == start) end = run(start, IsDigit);
    if (end > start) parts.push_back(identifier.substr(start, end - start));
    start = std::max(end, start + 1);
  }
  return parts;
}

std::vector<std::string> WordReader::FoldedWords(std::string_view run) {
  std::vector<std::string> folded;
  text::Words words(run);
  for (std::string_view word = words.Next(); !word.empty(); word = words.Next()) {
    folded.emplace_back(word);
  }
  return folded;
}

Term WordReader::TermOfPart(std::string_view part) {
  Term& term = known_parts_[Hash64(part)];
  if (term == 0) term = TermOf(ToLower(part));
  return term;
}

std::span<const Term> WordReader::TermsOf(std::string_view identifier) {
  if (identifier.size() > kMaxIdentifierBytes) return {};
  const uint64_t key = Hash64(identifier);
  if (const Slice* slice = known_.Find(key)) return {terms_.data() + slice->start, slice->size};
  if (known_.entries().size() >= kMaxKnownWords) {
    known_.Clear(kMaxKnownWords);
    known_parts_.Clear();
    terms_.clear();
  }
  const size_t start = terms_.size();
  std::string joined;
  for (const std::string_view part : IdentifierParts(identifier)) {
    terms_.push_back(TermOfPart(part));
    joined += part;
  }
  if (terms_.size() > start + 1) terms_.push_back(TermOf(ToLower(joined)));
  known_[key] = {static_cast<uint32_t>(start), static_cast<uint32_t>(terms_.size() - start)};
  return std::span(terms_).subspan(start);
}

}  // namespace discern::index
