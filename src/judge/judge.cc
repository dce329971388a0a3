#include "judge/judge.h"

namespace discern::judge {

JsonObject ToWire(std::span<const Question> questions, const Judgment& judgment) {
  JsonObject answers;
  for (size_t i = 0; i < questions.size(); ++i) {
    answers[questions[i].id] = ToWire(questions[i], judgment.answers[i]);
  }
  JsonObject reply;
  reply["model"] = judgment.model;
  reply["answers"] = std::move(answers);
  reply["usage"] = ToWire(judgment.usage);
  reply["cached"] = judgment.cached();
  return reply;
}

}  // namespace discern::judge
