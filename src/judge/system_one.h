#pragma once

#include <memory>

#include "judge/answer_cache.h"
#include "judge/deployment.h"
#include "judge/health.h"
#include "judge/judge.h"
#include "judge/transport.h"
#include "secrets/scrubber.h"

namespace discern::judge {

// A judge that speaks System One. It masks secrets, looks in the cache, splits the questions into
// requests that fit, sends them side by side and validates every answer. Cheap to make.
class SystemOne final : public Judge {
 public:
  struct Parts {
    std::shared_ptr<const Deployment> deployment;
    Transport transport;
    secrets::Scrubber scrubber;
    std::shared_ptr<AnswerCache> cache;  // may be null
    std::shared_ptr<Health> health;      // may be null
    // Told of each judgment that was really asked for, with what it cost even if it failed.
    std::function<void(const Status&, const Usage&)> observer;
  };

  explicit SystemOne(Parts parts) : parts_(std::move(parts)) {}

  Result<Judgment> Ask(const Json& state, std::span<const Question> questions,
                       const Deadline& deadline) override;
  [[nodiscard]] JudgeName Name() const override;

 private:
  Parts parts_;
};

// Asks one small question, to learn whether the judge answers.
Status Ping(Judge& judge, const Deadline& deadline);

// No tokenizer is published; this errs on the high side for prose.
size_t EstimateTokens(std::string_view text);

}  // namespace discern::judge
