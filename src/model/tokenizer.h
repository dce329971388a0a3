// WordPiece and Unigram tokenization as a Hugging Face tokenizer.json describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "model/vocabulary.h"

namespace discern::model {

using TokenId = int32_t;

// The bytes of the original text that a token stands for.
struct TokenSpan {
  size_t begin = 0;
  size_t end = 0;
  bool operator==(const TokenSpan&) const = default;
};

// An encoder's input: one text or a pair, with the model's special tokens.
struct Sequence {
  std::vector<TokenId> ids;
  size_t second_text = std::numeric_limits<size_t>::max();  // Where token type 1 begins.
};

// Safe to use from several threads. Text is always text: a literal "[SEP]" is three or four
// ordinary tokens. Bytes that are not UTF-8 are skipped.
class Tokenizer {
 public:
  static constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

  // Fails, naming the part, for anything but BERT's WordPiece and SentencePiece's Unigram.
  static Result<Tokenizer> Load(const std::filesystem::path& tokenizer_json);

  // The first `limit` tokens of `text`, with no special tokens. `spans` gets one entry per token;
  // a Unigram token has the span of its whole word.
  [[nodiscard]] std::vector<TokenId> Encode(std::string_view text, size_t limit = kNoLimit,
                                            std::vector<TokenSpan>* spans = nullptr) const;

  // "[CLS] text [SEP]" and "[CLS] first [SEP] second [SEP]". Nothing is cut.
  [[nodiscard]] Sequence Single(std::span<const TokenId> text) const;
  [[nodiscard]] Sequence Pair(std::span<const TokenId> first,
                              std::span<const TokenId> second) const;

  [[nodiscard]] TokenId unknown() const { return unknown_; }
  // One more than the highest id.
  [[nodiscard]] size_t size() const { return size_; }

 private:
  class Splitter;

  [[nodiscard]] bool ReadWordPieces(const JsonObject& root);
  [[nodiscard]] bool ReadUnigrams(const JsonObject& root);
  void EncodeWordPieces(std::string_view text, size_t limit, std::vector<TokenId>& ids,
                        std::vector<TokenSpan>* spans) const;
  void EncodeUnigrams(std::string_view text, size_t limit, std::vector<TokenId>& ids,
                      std::vector<TokenSpan>* spans) const;
  void AddLikeliestPieces(std::string_view word, std::vector<TokenId>& ids) const;

  Vocabulary starts_;
  Vocabulary continuations_;
  std::vector<float> log_probabilities_;  // By id. Only Unigram has them.
  size_t size_ = 0;
  size_t max_word_characters_ = 0;
  TokenId unknown_ = 0;
  TokenId classifier_ = 0;
  TokenId separator_ = 0;
  bool lowercase_ = true;
  bool strip_accents_ = true;
  bool split_ideographs_ = true;
};

}  // namespace discern::model
