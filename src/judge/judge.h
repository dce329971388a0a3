#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"
#include "base/result.h"
#include "judge/question.h"

namespace discern::judge {

struct Judgment {
  std::vector<Answer> answers;  // one for each question, in order
  std::string model;            // the version that answered, not the alias asked for
  Usage usage;                  // what this call spent
  Usage saved;                  // what the answers that came from the cache had cost

  [[nodiscard]] bool cached() const { return usage.requests == 0; }
};

// A System One reply, with `cached` added.
JsonObject ToWire(std::span<const Question> questions, const Judgment& judgment);

// Who answers, for traces and `status`.
struct JudgeName {
  std::string provider;
  std::string model;
  std::string endpoint;
};

// Answers typed questions about a state. Safe to call from several threads.
class Judge {
 public:
  virtual ~Judge() = default;

  // Gives an answer to every question or an error, never a part, which a caller could mistake for a
  // clean verdict. `state` is a string, an object or an array.
  //
  // A hosted judge masks the secrets in `state` and `questions`, and never shortens either: too
  // long a state is kTooLarge. A caller that shortens text must mask it first, as half a key is no
  // longer recognised.
  [[nodiscard]] virtual Result<Judgment> Ask(const Json& state, std::span<const Question> questions,
                                             const Deadline& deadline) = 0;

  [[nodiscard]] virtual JudgeName Name() const = 0;
};

}  // namespace discern::judge
