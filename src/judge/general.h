// The embedded general judge: an entailment model that answers any typed question.
#pragma once

#include <memory>
#include <string>

#include "judge/judge.h"
#include "model/cross_encoder.h"

namespace discern::judge {

// Good at plain classification and at what a text says; poor at counting, arithmetic, code and
// chains of reasoning. So it must never be what allows a command or clears a flagged text.
//
// A text of any length is read in overlapping windows, and a statement holds as well as it does in
// its best window. A request that cannot be answered in time fails at once with kTooLarge.
class General final : public Judge {
 public:
  // `model` gives the log-odds that its first text entails its second. `name` is reported in
  // replies.
  General(std::shared_ptr<const model::CrossEncoder> model, std::string name, Milliseconds timeout)
      : model_(std::move(model)), name_(std::move(name)), timeout_(timeout) {}

  [[nodiscard]] Result<Judgment> Ask(const Json& state, std::span<const Question> questions,
                                     const Deadline& deadline) override;
  [[nodiscard]] JudgeName Name() const override { return {.provider = "local", .model = name_}; }

 private:
  std::shared_ptr<const model::CrossEncoder> model_;
  std::string name_;
  Milliseconds timeout_;
};

}  // namespace discern::judge
