#include "screen/lexicon.h"

#include <cmath>

#include "screen/ascii.h"
#include "screen/weight_file.h"

namespace discern::screen {
namespace {

constexpr size_t kSlots = size_t{1} << 16U;

// FNV-1a. The trained weights are indexed by it, so it cannot change without retraining.
uint32_t HashWord(std::string_view word) {
  uint32_t hash = 2166136261U;
  for (const char c : word) hash = (hash ^ static_cast<unsigned char>(ToLower(c))) * 16777619U;
  return hash;
}

// The lead bytes of U+2000 to U+9FFF: symbols, and the scripts written without spaces.
bool StandsAlone(char lead) { return lead >= '\xE2' && lead <= '\xE9'; }

size_t WordLength(std::string_view text) {
  if (StandsAlone(text.front())) return std::min<size_t>(3, text.size());
  size_t length = 0;
  while (length < text.size() && (IsAlpha(text[length]) || IsDigit(text[length]) ||
                                  (!IsAscii(text[length]) && !StandsAlone(text[length])))) {
    ++length;
  }
  return length == 0 && IsOneOf(text.front(), "?:\"=`") ? 1 : length;
}

}  // namespace

float Cosine(const Topic& a, const Topic& b) {
  // Separate lanes let the compiler use vector instructions without reordering a sum.
  constexpr size_t kLanes = 8;
  const auto dot = [](const Topic& x, const Topic& y) {
    std::array<float, kLanes> lanes{};
    for (size_t i = 0; i < x.size(); i += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += x[i + lane] * y[i + lane];
    }
    float sum = 0;
    for (const float lane : lanes) sum += lane;
    return sum;
  };
  return dot(a, b) / (std::sqrt(dot(a, a)) * std::sqrt(dot(b, b)) + 1);
}

Lexicon::Lexicon(std::string_view weights) : slots_(kSlots) {
  WeightFile file(weights);
  std::string_view lines = file.Bytes();
  vectors_ = file.Bytes();
  for (int32_t id = 0; !lines.empty(); ++id) {
    const size_t end = lines.find('\n');
    const uint32_t hash = HashWord(lines.substr(0, end));
    slots_[SlotOf(hash)] = {.hash = hash, .id = id};
    lines.remove_prefix(end + 1);
  }
}

size_t Lexicon::SlotOf(uint32_t hash) const {
  size_t slot = hash % kSlots;
  while (slots_[slot].id != Word::kUnknown && slots_[slot].hash != hash) slot = (slot + 1) % kSlots;
  return slot;
}

std::vector<Word> Lexicon::Words(std::string_view text) const {
  std::vector<Word> words;
  words.reserve(text.size() / 4);
  while (!text.empty()) {
    const size_t length = WordLength(text);
    if (length > 0) {
      const uint32_t hash = HashWord(IsDigit(text.front()) ? "0" : text.substr(0, length));
      words.push_back({.hash = hash, .id = slots_[SlotOf(hash)].id});
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return words;
}

Topic Lexicon::TopicOf(const std::vector<Word>& words) const {
  Topic topic{};
  for (const Word& word : words) {
    if (word.id == Word::kUnknown) continue;
    const char* vector = &vectors_[static_cast<size_t>(word.id) * topic.size()];
    for (size_t i = 0; i < topic.size(); ++i) {
      topic[i] += static_cast<float>(static_cast<int8_t>(vector[i]));
    }
  }
  return topic;
}

}  // namespace discern::screen
