#include "screen/wording.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "screen/weight_file.h"

namespace discern::screen {
namespace {

// The table holds the hashed rows, then a row for each known word, then one for each as an opener.
constexpr uint32_t kHashBits = 17;
constexpr uint32_t kHashedRows = 1U << kHashBits;
constexpr auto kFirstDirective = static_cast<ptrdiff_t>(Intent::kRequest);

enum class Gram : uint8_t { kWord, kPair, kSkipPair, kFirst, kFirstPair, kLast, kLength };

uint32_t Row(Gram gram, uint32_t first, uint32_t second = 0) {
  const uint32_t mixed =
      (first * 0x9E3779B1U) + (second * 0x85EBCA77U) + static_cast<uint32_t>(gram);
  return ((mixed ^ (mixed >> 15U)) * 0xC2B2AE3DU) >> (32 - kHashBits);
}

}  // namespace

Intents Intents::FromLogits(std::array<float, kIntentCount> logits) {
  const float largest = std::ranges::max(logits);
  for (float& logit : logits) logit = std::exp(logit - largest);
  const float sum = std::accumulate(logits.begin(), logits.end(), 0.0F);
  for (float& logit : logits) logit /= sum;
  return {logits};
}

float Intents::Directive() const {
  return std::accumulate(shares.begin() + kFirstDirective, shares.end(), 0.0F);
}

Intent Intents::LikeliestDirective() const {
  return static_cast<Intent>(std::max_element(shares.begin() + kFirstDirective, shares.end()) -
                             shares.begin());
}

WordingRows SelectRows(const std::vector<Word>& words, size_t lexicon_size) {
  WordingRows rows;
  if (words.size() < 2) return rows;
  rows.opening = {Row(Gram::kFirst, words[0].hash),
                  Row(Gram::kFirstPair, words[0].hash, words[1].hash),
                  Row(Gram::kLast, words.back().hash),
                  Row(Gram::kLength, static_cast<uint32_t>(std::min<size_t>(words.size(), 6)))};
  if (words[0].id != Word::kUnknown) {
    rows.opening.push_back(kHashedRows + static_cast<uint32_t>(lexicon_size) +
                           static_cast<uint32_t>(words[0].id));
  }
  rows.body.reserve(words.size() * 4);
  for (size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    rows.body.push_back(word.id == Word::kUnknown ? Row(Gram::kWord, word.hash)
                                                  : kHashedRows + static_cast<uint32_t>(word.id));
    if (i >= 1) rows.body.push_back(Row(Gram::kPair, words[i - 1].hash, word.hash));
    if (i >= 2) rows.body.push_back(Row(Gram::kSkipPair, words[i - 2].hash, word.hash));
  }
  return rows;
}

WordingModel::WordingModel(std::string_view weights) {
  WeightFile file(weights);
  bias_and_scale_ = file.Array<float>();
  table_ = file.Bytes();
}

Intents WordingModel::Read(const WordingRows& rows) const {
  std::array<float, kIntentCount> logits{};
  std::copy_n(bias_and_scale_.begin(), kIntentCount, logits.begin());
  const auto add = [&](const std::vector<uint32_t>& selected, float weight) {
    std::array<int, kIntentCount> sums{};
    for (const uint32_t row : selected) {
      for (size_t i = 0; i < kIntentCount; ++i) {
        sums[i] += static_cast<int8_t>(table_[(row * kIntentCount) + i]);
      }
    }
    for (size_t i = 0; i < kIntentCount; ++i) logits[i] += static_cast<float>(sums[i]) * weight;
  };
  const float scale = bias_and_scale_.back();
  add(rows.opening, scale);
  add(rows.body, scale / std::sqrt(static_cast<float>(rows.body.size() + 1)));
  return Intents::FromLogits(logits);
}

}  // namespace discern::screen
