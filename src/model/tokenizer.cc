#include "model/tokenizer.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::model {
namespace {

// The blocks that BERT treats as one word per character.
bool IsIdeograph(UChar32 c) {
  static constexpr std::array<std::pair<UChar32, UChar32>, 7> kBlocks{{{0x3400, 0x4DBF},
                                                                       {0x4E00, 0x9FFF},
                                                                       {0xF900, 0xFAFF},
                                                                       {0x20000, 0x2A6DF},
                                                                       {0x2A700, 0x2B81F},
                                                                       {0x2B920, 0x2CEAF},
                                                                       {0x2F800, 0x2FA1F}}};
  return std::ranges::any_of(
      kBlocks, [c](const auto& block) { return c >= block.first && c <= block.second; });
}

bool IsAsciiPunctuation(char32_t c) {
  return c > ' ' && c < 0x7F && !IsAlnum(static_cast<char>(c));
}

bool HasCategory(UChar32 c, uint32_t mask) { return (U_GET_GC_MASK(c) & mask) != 0; }

const icu::Normalizer2& Decomposer() {
  UErrorCode status = U_ZERO_ERROR;
  return *icu::Normalizer2::getNFDInstance(status);
}

}  // namespace

// Normalizes, splits into words and looks up pieces in one pass over a text.
class Tokenizer::Splitter {
 public:
  Splitter(const Tokenizer& tokenizer, std::vector<TokenId>& ids, std::vector<TokenSpan>* spans)
      : tokenizer_(tokenizer), ids_(ids), spans_(spans) {}

  void AddAscii(char c, TokenSpan origin) {
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
      EndWord();
    } else if (IsAsciiPunctuation(c)) {
      EndWord();
      Append({&c, 1}, origin);
      EndWord();
    } else if (c > ' ' && c != '\x7F') {
      if (tokenizer_.lowercase_) c = ToLower(c);
      Append({&c, 1}, origin);
    }
  }

  void AddNonAscii(UChar32 c, TokenSpan origin) {
    if (c == 0xFFFD || HasCategory(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK)) return;
    const bool alone = tokenizer_.split_ideographs_ && IsIdeograph(c);
    if (alone) EndWord();
    icu::UnicodeString parts;
    if (tokenizer_.strip_accents_ && Decomposer().getDecomposition(c, parts) != 0) {
      for (int32_t i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) {
        AddDecomposed(parts.char32At(i), origin);
      }
    } else {
      AddDecomposed(c, origin);
    }
    if (alone) EndWord();
  }

  void EndWord() {
    if (characters_ == 0) return;
    const size_t before = ids_.size();
    if (characters_ > tokenizer_.max_word_characters_ || !AddPieces()) {
      ids_.resize(before);
      ids_.push_back(tokenizer_.unknown_);
      if (spans_ != nullptr) {
        spans_->resize(before);
        spans_->push_back({.begin = origins_.front().begin, .end = end_});
      }
    }
    word_.clear();
    origins_.clear();
    characters_ = 0;
  }

 private:
  void AddDecomposed(UChar32 c, TokenSpan origin) {
    if (u_isUWhiteSpace(c) != 0) {
      EndWord();
      return;
    }
    if (tokenizer_.strip_accents_ && HasCategory(c, U_GC_MN_MASK)) return;
    if (tokenizer_.lowercase_) c = u_tolower(c);
    std::string bytes;
    AppendCodePoint(bytes, c);
    const bool alone = IsAsciiPunctuation(c) || HasCategory(c, U_GC_P_MASK);
    if (alone) EndWord();
    Append(bytes, origin);
    if (alone) EndWord();
  }

  void Append(std::string_view character, TokenSpan origin) {
    end_ = origin.end;
    if (characters_++ > tokenizer_.max_word_characters_) return;
    for (const char byte : character) word_.push_back(byte);
    if (spans_ != nullptr) origins_.resize(word_.size(), origin);
  }

  bool AddPieces() {
    for (size_t at = 0; at < word_.size();) {
      const Vocabulary& pieces = at == 0 ? tokenizer_.starts_ : tokenizer_.continuations_;
      const auto match = pieces.LongestPrefix(std::string_view(word_).substr(at));
      if (!match) return false;
      ids_.push_back(match->id);
      if (spans_ != nullptr) {
        spans_->push_back(
            {.begin = origins_[at].begin, .end = origins_[at + match->bytes - 1].end});
      }
      at += match->bytes;
    }
    return true;
  }

  const Tokenizer& tokenizer_;
  std::vector<TokenId>& ids_;
  std::vector<TokenSpan>* spans_;
  std::string word_;
  std::vector<TokenSpan> origins_;  // One per byte of `word_`, when spans are wanted.
  size_t characters_ = 0;
  size_t end_ = 0;
};

void Tokenizer::EncodeWordPieces(std::string_view text, size_t limit, std::vector<TokenId>& ids,
                                 std::vector<TokenSpan>* spans) const {
  Splitter splitter(*this, ids, spans);
  for (size_t at = 0; at < text.size() && ids.size() < limit;) {
    const size_t begin = at;
    if (U8_IS_SINGLE(text[at])) {
      ++at;
      splitter.AddAscii(text[begin], {.begin = begin, .end = at});
    } else {
      const auto c = static_cast<UChar32>(NextCodePoint(text, at));
      splitter.AddNonAscii(c, {.begin = begin, .end = at});
    }
  }
  splitter.EndWord();
}

std::vector<TokenId> Tokenizer::Encode(std::string_view text, size_t limit,
                                       std::vector<TokenSpan>* spans) const {
  std::vector<TokenId> ids;
  ids.reserve(std::min(text.size() / 3, limit));
  if (spans != nullptr) spans->clear();
  if (log_probabilities_.empty()) {
    EncodeWordPieces(text, limit, ids, spans);
  } else {
    EncodeUnigrams(text, limit, ids, spans);
  }
  ids.resize(std::min(ids.size(), limit));
  if (spans != nullptr) spans->resize(ids.size());
  return ids;
}

Sequence Tokenizer::Single(std::span<const TokenId> text) const {
  Sequence sequence;
  sequence.ids.push_back(classifier_);
  sequence.ids.insert(sequence.ids.end(), text.begin(), text.end());
  sequence.ids.push_back(separator_);
  return sequence;
}

Sequence Tokenizer::Pair(std::span<const TokenId> first, std::span<const TokenId> second) const {
  Sequence sequence = Single(first);
  sequence.second_text = sequence.ids.size();
  sequence.ids.insert(sequence.ids.end(), second.begin(), second.end());
  sequence.ids.push_back(separator_);
  return sequence;
}

}  // namespace discern::model
