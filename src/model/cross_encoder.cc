#include "model/cross_encoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace discern::model {
namespace {

constexpr size_t kSpecialTokens = 3;

}  // namespace

Result<CrossEncoder> CrossEncoder::Load(const std::filesystem::path& folder,
                                        const EncoderOptions& options) {
  DISCERN_ASSIGN(Encoder encoder, Encoder::Load(folder, options));
  const Safetensors& file = encoder.file();
  const size_t width = encoder.width();
  CrossEncoder model;
  DISCERN_ASSIGN(model.pooler_weights_, file.Floats("bert.pooler.dense.weight", {width, width}));
  DISCERN_ASSIGN(model.pooler_bias_, file.Floats("bert.pooler.dense.bias", {width}));
  DISCERN_ASSIGN(model.classifier_weights_, file.Floats("classifier.weight", {1, width}));
  DISCERN_ASSIGN(const auto bias, file.Floats("classifier.bias", {1}));
  model.classifier_bias_ = bias.front();
  model.encoder_ = std::move(encoder);
  return model;
}

std::vector<Sequence> CrossEncoder::Pairs(std::string_view query,
                                          std::span<const std::string_view> passages) const {
  const Tokenizer& tokenizer = encoder_.tokenizer();
  const size_t room = std::max(encoder_.max_tokens(), kSpecialTokens) - kSpecialTokens;
  const std::vector<TokenId> asked = tokenizer.Encode(query, std::min(kMaxQueryTokens, room / 2));
  std::vector<Sequence> pairs;
  pairs.reserve(passages.size());
  for (const std::string_view passage : passages) {
    pairs.push_back(tokenizer.Pair(asked, tokenizer.Encode(passage, room - asked.size())));
  }
  return pairs;
}

Result<std::vector<float>> CrossEncoder::Score(std::string_view query,
                                               std::span<const std::string_view> passages,
                                               const Deadline& deadline) const {
  return Score(Pairs(query, passages), deadline);
}

Result<std::vector<float>> CrossEncoder::Score(std::span<const Sequence> pairs,
                                               const Deadline& deadline) const {
  DISCERN_ASSIGN(const auto rows, encoder_.Run(pairs, {.pooling = Pooling::kFirst}, deadline));
  std::vector<float> logits;
  logits.reserve(rows.size());
  for (const Hidden& row : rows) logits.push_back(Logit(row.values));
  return logits;
}

float CrossEncoder::Logit(std::span<const float> first_row) const {
  float logit = classifier_bias_;
  for (size_t i = 0; i < first_row.size(); ++i) {
    const float pooled =
        std::transform_reduce(first_row.begin(), first_row.end(),
                              &pooler_weights_[i * first_row.size()], pooler_bias_[i]);
    logit += std::tanh(pooled) * classifier_weights_[i];
  }
  return logit;
}

}  // namespace discern::model
