#include "model/cross_encoder.h"

#include <algorithm>
#include <cmath>

#include "model/kernels.h"

namespace discern::model {
namespace {

constexpr size_t kSpecialTokens = 3;

// Several times faster than std::tanh.
float Tanh(float x) { return 1 - 2 / (std::exp(2 * x) + 1); }

}  // namespace

// A linear layer, tanh or GELU, and a linear layer down to one logit.
struct CrossEncoder::Head {
  const Kernels* kernels = AvailableKernels(Precision::kAccurate).front();
  PackedMatrix pooler;
  bool uses_tanh = true;
  std::vector<float> weights;
  float bias = 0;
};

Result<CrossEncoder> CrossEncoder::Load(const std::filesystem::path& folder,
                                        const EncoderOptions& options) {
  CrossEncoder model;
  DISCERN_ASSIGN(model.encoder_, Encoder::Load(folder, options));
  const Safetensors& file = model.encoder_.file();
  const size_t width = model.encoder_.width();
  const bool is_bert = file.Find("bert.pooler.dense.weight") != nullptr;
  const std::string name = is_bert ? "bert.pooler.dense" : "pooler.dense";
  Head head{.pooler = {.inputs = width, .outputs = width}, .uses_tanh = is_bert};
  DISCERN_ASSIGN(const auto pooler, file.Floats(name + ".weight", {width, width}));
  for (size_t first = 0; first < width; first += kWidthMultiple) {
    head.kernels->pack(&pooler[first * width], head.pooler);
  }
  DISCERN_ASSIGN(head.pooler.bias, file.Floats(name + ".bias", {width}));
  DISCERN_ASSIGN(const auto bias, file.Floats("classifier.bias", {0}));
  if (bias.size() != 1 && bias.size() != 2) return file.Damaged("it needs one label or two");
  DISCERN_ASSIGN(head.weights, file.Floats("classifier.weight", {bias.size(), width}));
  head.bias = bias[0];
  if (bias.size() == 2) {
    head.bias -= bias[1];
    for (size_t i = 0; i < width; ++i) head.weights[i] -= head.weights[width + i];
  }
  model.head_ = std::make_shared<const Head>(std::move(head));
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
  const size_t width = encoder_.width();
  RoundedRows rounded;
  std::vector<float> pooled(kSpareRows * width);
  std::vector<float> logits;
  logits.reserve(rows.size());
  for (const Hidden& row : rows) {
    head_->kernels->round(row.values.data(), 1, width, rounded);
    head_->kernels->multiply(rounded, head_->pooler,
                             head_->uses_tanh ? Finish::kStore : Finish::kGelu, pooled.data());
    float logit = head_->bias;
    for (size_t i = 0; i < width; ++i) {
      logit += (head_->uses_tanh ? Tanh(pooled[i]) : pooled[i]) * head_->weights[i];
    }
    logits.push_back(logit);
  }
  return logits;
}

}  // namespace discern::model
