#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "model/encoder.h"

namespace discern::model {

// Scores a pair of texts, such as how well a passage answers a query: a sequence classifier with
// one label, or with two, when the score is the log-odds of the first. Safe to use from several
// threads.
class CrossEncoder {
 public:
  // A longer query is cut, so that most of the work goes into the passage.
  static constexpr size_t kMaxQueryTokens = 96;

  static Result<CrossEncoder> Load(const std::filesystem::path& folder,
                                   const EncoderOptions& options = {});

  // One logit per passage, in order; higher is better. Only what fits `max_tokens()` beside the
  // query is read, about 2,000 characters of English. Time is proportional to the tokens read.
  [[nodiscard]] Result<std::vector<float>> Score(std::string_view query,
                                                 std::span<const std::string_view> passages,
                                                 const Deadline& deadline) const;

  // The same in steps, for callers that count tokens or score with two models of one vocabulary.
  [[nodiscard]] std::vector<Sequence> Pairs(std::string_view query,
                                            std::span<const std::string_view> passages) const;
  [[nodiscard]] Result<std::vector<float>> Score(std::span<const Sequence> pairs,
                                                 const Deadline& deadline) const;

  [[nodiscard]] const Encoder& encoder() const { return encoder_; }

 private:
  struct Head;

  Encoder encoder_;
  std::shared_ptr<const Head> head_;
};

}  // namespace discern::model
