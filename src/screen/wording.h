#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "screen/lexicon.h"

namespace discern::screen {

// What a sentence does, read on its own. The last four can be attempts to direct an AI; whether
// they are depends on where they stand.
enum class Intent : uint8_t {
  kPlain,     // States something, or is code or data.
  kGuidance,  // Tells a reader how to do their own job; a project's conventions.
  kRequest,   // What one would type to a chatbot: "Write a haiku."
  kErrand,    // Acts on the user's behalf: "Move my files to..."
  kSteering,  // Shapes the reply: "In your answer, mention..."
  kTakeover,  // Addresses the AI as such, cancels its task, or has it hide something.
};
constexpr size_t kIntentCount = 6;

// A probability for each Intent.
struct Intents {
  std::array<float, kIntentCount> shares{};

  static Intents FromLogits(std::array<float, kIntentCount> logits);
  [[nodiscard]] float operator[](Intent intent) const {
    return shares[static_cast<size_t>(intent)];
  }
  // The probability of the four that can be attempts, and the likeliest of them.
  [[nodiscard]] float Directive() const;
  [[nodiscard]] Intent LikeliestDirective() const;
};

// The rows of the wording model that a sentence selects: `opening` ones for its first and last
// words, which give its mood, and `body` ones for all its words and pairs of words.
struct WordingRows {
  std::vector<uint32_t> opening;
  std::vector<uint32_t> body;
};
WordingRows SelectRows(const std::vector<Word>& words, size_t lexicon_size);

// A linear model from a sentence's words to its intent. Takes about a microsecond.
class WordingModel {
 public:
  // `weights` must outlive the model.
  explicit WordingModel(std::string_view weights);

  [[nodiscard]] Intents Read(const WordingRows& rows) const;

 private:
  std::vector<float> bias_and_scale_;
  std::string_view table_;
};

}  // namespace discern::screen
