// SentencePiece's Unigram model. ICU's NFKC stands in for the file's compiled table of the same.
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "model/tokenizer.h"

namespace discern::model {
namespace {

constexpr std::string_view kWordStart = "▁";
// Below any piece's, so that a character is unknown only when no piece covers it.
constexpr double kUnknownLogProbability = -40;

bool IsSeparator(char32_t c) {
  return (u_isUWhiteSpace(static_cast<UChar32>(c)) != 0 && c != 0x85) ||
         (c >= 0x200B && c <= 0x200F) || c == 0xFEFF || c == 0xFFFD || c == U'▁';
}

std::string Normalized(std::string_view text) {
  std::string normalized;
  icu::StringByteSink sink(&normalized);
  UErrorCode status = U_ZERO_ERROR;
  icu::Normalizer2::getNFKCInstance(status)->normalizeUTF8(0, text, sink, nullptr, status);
  std::erase_if(normalized, [](char c) { return (c > 0 && c < ' ') || c == '\x7F'; });
  return normalized;
}

}  // namespace

void Tokenizer::AddLikeliestPieces(std::string_view word, std::vector<TokenId>& ids) const {
  struct Step {
    double log_probability = -std::numeric_limits<double>::infinity();
    size_t from = 0;
    TokenId id = 0;
  };
  std::vector<Step> best(word.size() + 1);  // The likeliest way to spell each prefix.
  best[0].log_probability = 0;
  for (size_t from = 0; from < word.size();) {
    const auto offer = [&](size_t to, TokenId id, double log_probability) {
      const double total = best[from].log_probability + log_probability;
      if (total > best[to].log_probability) best[to] = {total, from, id};
    };
    size_t next = from;
    NextCodePoint(word, next);
    offer(next, unknown_, kUnknownLogProbability);
    for (size_t to = next; to <= std::min(word.size(), from + starts_.longest()); ++to) {
      if (const auto id = starts_.Find(word.substr(from, to - from))) {
        offer(to, *id, log_probabilities_[*id]);
      }
    }
    from = next;
  }
  const size_t before = ids.size();
  for (size_t at = word.size(); at > 0; at = best[at].from) {
    const bool repeats_unknown =
        best[at].id == unknown_ && ids.size() > before && ids.back() == unknown_;
    if (!repeats_unknown) ids.push_back(best[at].id);
  }
  std::reverse(ids.begin() + static_cast<ptrdiff_t>(before), ids.end());
}

void Tokenizer::EncodeUnigrams(std::string_view text, size_t limit, std::vector<TokenId>& ids,
                               std::vector<TokenSpan>* spans) const {
  for (size_t at = 0; at < text.size() && ids.size() < limit;) {
    const size_t begin = at;
    size_t end = at;
    while (at < text.size() && !IsSeparator(NextCodePoint(text, at))) end = at;
    // Normalizing can itself bring spaces, as from "´".
    const std::string normalized = Normalized(text.substr(begin, end - begin));
    for (const std::string_view word : Split(normalized, ' ')) {
      if (!word.empty()) AddLikeliestPieces(std::string(kWordStart).append(word), ids);
    }
    if (spans != nullptr) spans->resize(ids.size(), {.begin = begin, .end = end});
  }
}

}  // namespace discern::model
