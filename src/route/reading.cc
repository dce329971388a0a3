// The features here must match those of training/route/train.py.
#include "route/reading.h"

#include <re2/re2.h>

#include <cmath>
#include <deque>
#include <numeric>

#include "base/embedded.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "route/task.h"
#include "text/language.h"

namespace discern::route {

std::span<const EmbeddedFile> DataFiles();

namespace {

constexpr size_t kMaxBytes = 6000;
// People put their request before or after what they paste.
constexpr size_t kHeadTokens = 64;
constexpr size_t kTailTokens = 32;
constexpr size_t kOfferBytes = 300;

// The rows of the head. Those of the levels come first.
constexpr size_t kScoreRow = kJudgedLevels;
constexpr size_t kStakesRow = kScoreRow + 1;
constexpr size_t kFollowUpRow = kScoreRow + 2;
constexpr size_t kRows = kScoreRow + 3;

std::string_view DataFile(std::string_view name) {
  return std::ranges::find(DataFiles(), name, &EmbeddedFile::name)->bytes;
}

const std::deque<RE2>& Cues() {
  static const std::deque<RE2> cues = [] {
    std::deque<RE2> patterns;
    for (const std::string_view line : SplitLines(DataFile("cues.txt"))) {
      if (!line.empty() && !line.starts_with('#')) patterns.emplace_back(std::string(line));
    }
    return patterns;
  }();
  return cues;
}

Result<std::vector<float>> FeaturesOf(const model::Encoder& encoder, std::string_view text,
                                      const Deadline& deadline) {
  std::vector<model::TokenId> ids = encoder.tokenizer().Encode(text);
  const auto length = static_cast<float>(ids.size());
  if (ids.size() > kHeadTokens + kTailTokens) {
    ids.erase(ids.begin() + kHeadTokens, ids.end() - kTailTokens);
  }
  const std::array sequences = {encoder.tokenizer().Single(ids)};
  DISCERN_ASSIGN(auto pooled, encoder.Run(sequences, {.pooling = model::Pooling::kMean}, deadline));
  std::vector<float> features = std::move(pooled.front().values);
  const float norm =
      std::sqrt(std::inner_product(features.begin(), features.end(), features.begin(), 0.0F));
  for (float& value : features) value /= norm;
  const std::string lowered = ToLower(text);
  for (const RE2& cue : Cues()) features.push_back(RE2::PartialMatch(lowered, cue) ? 1 : 0);
  features.push_back(std::log1p(static_cast<float>(ids.size())));
  features.push_back(std::log1p(length));
  features.push_back(1);
  return features;
}

Result<std::vector<float>> LoadHead(size_t features) {
  const std::string name = "head.safetensors";
  DISCERN_ASSIGN(const auto file, model::Safetensors::FromBytes(DataFile(name), name));
  return file.Floats("head", {kRows, features});
}

double Sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace

Result<Reading> Read(const model::Encoder& encoder, std::string_view text,
                     const Deadline& deadline) {
  const std::string ends = Ends(text, kMaxBytes);
  DISCERN_ASSIGN(const std::vector<float> features, FeaturesOf(encoder, ends, deadline));
  static const Result<std::vector<float>> head = LoadHead(features.size());
  if (!head) return std::unexpected(head.error());
  const auto row = [&](size_t index) {
    return std::inner_product(features.begin(), features.end(), &(*head)[index * features.size()],
                              0.0);
  };
  Reading reading{.score = row(kScoreRow),
                  .stakes = Sigmoid(row(kStakesRow)),
                  .follow_up = Sigmoid(row(kFollowUpRow)),
                  .legible = !ends.empty() && text::GuessLanguage(ends).english};
  for (size_t i = 0; i < reading.levels.size(); ++i) reading.levels[i] = std::exp(row(i));
  const double total = std::accumulate(reading.levels.begin(), reading.levels.end(), 0.0);
  double expected = 0;
  for (size_t i = 0; i < reading.levels.size(); ++i) {
    reading.levels[i] /= total;
    expected += static_cast<double>(i) * reading.levels[i];
  }
  reading.score = std::midpoint(reading.score, expected);
  return reading;
}

bool MakesOffer(std::string_view text) {
  static const RE2 offer(R"((?i)\b(shall i|should i|want me to|like me to|i can also)\b)");
  const size_t start = CodePointStart(text, text.size() - std::min(text.size(), kOfferBytes));
  return RE2::PartialMatch(std::string(text.substr(start)), offer);
}

}  // namespace discern::route
