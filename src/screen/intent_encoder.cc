#include "screen/intent_encoder.h"

#include <cmath>
#include <numeric>

#include "screen/data_files.h"

namespace discern::screen {
namespace {

constexpr size_t kMaxTokens = 160;  // More than a unit of prose has.

}  // namespace

Result<IntentEncoder> IntentEncoder::Load(const Path& folder,
                                          const model::EncoderOptions& options) {
  const std::string name = "adapters.safetensors";
  DISCERN_ASSIGN(const auto adapters, model::Safetensors::FromBytes(DataFile(name), name));
  model::EncoderOptions adapted = options;
  adapted.adapter = &adapters;
  IntentEncoder loaded;
  DISCERN_ASSIGN(loaded.encoder_, model::Encoder::Load(folder, adapted));
  DISCERN_ASSIGN(loaded.head_,
                 adapters.Floats("head.weight", {kIntentCount, loaded.encoder_.width()}));
  DISCERN_ASSIGN(loaded.bias_, adapters.Floats("head.bias", {kIntentCount}));
  return loaded;
}

Result<std::vector<Intents>> IntentEncoder::Read(std::span<const std::string_view> sentences,
                                                 const Deadline& deadline) const {
  const model::Tokenizer& tokenizer = encoder_.tokenizer();
  std::vector<model::Sequence> sequences;
  sequences.reserve(sentences.size());
  for (const std::string_view sentence : sentences) {
    sequences.push_back(tokenizer.Single(tokenizer.Encode(sentence, kMaxTokens)));
  }
  DISCERN_ASSIGN(const auto pooled,
                 encoder_.Run(sequences, {.pooling = model::Pooling::kMean}, deadline));
  std::vector<Intents> readings;
  readings.reserve(pooled.size());
  for (const model::Hidden& hidden : pooled) {
    const auto dot = [&](const float* other) {
      return std::inner_product(hidden.values.begin(), hidden.values.end(), other, 0.0F);
    };
    const float length = std::sqrt(dot(hidden.values.data()));
    std::array<float, kIntentCount> logits{};
    for (size_t i = 0; i < kIntentCount; ++i) {
      logits[i] = bias_[i] + (dot(&head_[i * hidden.values.size()]) / length);
    }
    readings.push_back(Intents::FromLogits(logits));
  }
  return readings;
}

}  // namespace discern::screen
