#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"

namespace discern::judge {

enum class QuestionType { kNoul, kChoice, kScore };

std::string_view TypeName(QuestionType type);

// A typed question about a state. Its id never reaches the model, so the instructions must name
// their subject, by convention as a back-ticked path into the state: "Is `results.r0` an advert?".
struct Question {
  std::string id;
  QuestionType type = QuestionType::kNoul;
  Json instructions;  // a string, object or array; null leaves them out
  // noul: null or {"true", "false"}; choice: {option: description or null}, whose order matters;
  // score: the levels, lowest first.
  Json criteria;

  // The options of a choice, or "0", "1"… for the levels of a score.
  [[nodiscard]] std::vector<std::string> Outcomes() const;
};

Question Noul(std::string id, std::string_view instructions);

// Reads a question in the wire form, {type, instructions, criteria}, and checks it.
Result<Question> ParseQuestion(std::string id, const Json& question);
// Reads {id: question}, or a list of questions that carry their `id`.
Result<std::vector<Question>> ParseQuestions(const Json& questions);
JsonObject ToWire(const Question& question);
JsonObject ToWire(std::span<const Question> questions);

struct Answer {
  // noul: the probability of yes. score: the expected level, from 0 to levels - 1.
  // choice: the probability of `choice`.
  double value = 0;
  std::string choice;
  // From 0 (a toss-up) to 1. Computed here from the probabilities, by Jev's formulas, since
  // servers differ. A sure "no" to a noul has confidence 1.
  double confidence = 0;
  // One for each of Question::Outcomes(). Empty for a noul, or when a gateway leaves them out.
  std::vector<double> probabilities;
};

// Fails with kUnavailable unless `answer` has the type of `question` and every number is in range.
Result<Answer> ParseAnswer(const Question& question, const Json& answer);
JsonObject ToWire(const Question& question, const Answer& answer);

struct Usage {
  int64_t input_tokens = 0;
  int64_t output_tokens = 0;
  double cost = 0;  // US dollars: as the service reports it, else from its list price
  int64_t requests = 0;

  Usage& operator+=(const Usage& other);
};

// {input_tokens, output_tokens, cost, requests}
JsonObject ToWire(const Usage& usage);

}  // namespace discern::judge
