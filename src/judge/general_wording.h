// Puts a typed question as an entailment model needs it: a text, and statements that may follow.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "judge/question.h"

namespace discern::judge {

// A part of the state that a question names.
struct Subject {
  std::string label;
  const Json* value = nullptr;
  auto operator<=>(const Subject&) const = default;
};

struct Statement {
  std::string text;
  size_t outcome = 0;  // that it speaks for; a noul has no (0) and yes (1)
};

struct Wording {
  std::vector<Subject> subjects;  // point into the state; the whole of it when no part is named
  std::vector<Statement> statements;
};

// Has no statements for a noul that asks nothing.
Wording Reword(const Json& state, const Question& question);

// The text to judge: a lone string as it is, anything else as "name: value" lines.
std::string Premise(const std::vector<Subject>& subjects);

// "Is the review positive?" gives "The review is positive." Anything else is left as it is.
std::string AsStatement(std::string_view question);

}  // namespace discern::judge
