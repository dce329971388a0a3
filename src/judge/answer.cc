#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/utf8.h"
#include "judge/question.h"

namespace discern::judge {
namespace {

// Services round each probability to two decimals.
constexpr double kRounding = 0.005 + 1e-9;

std::optional<double> InRange(const JsonObject& object, std::string_view key, double highest) {
  const auto number = GetNumber(object, key);
  return number && *number >= 0 && *number <= highest ? number : std::nullopt;
}

std::unexpected<Error> Unusable(const Question& question, std::string_view fault) {
  return Fail(ErrorCode::kUnavailable, "the answer to \"{}\" {}", OneLine(question.id, 60), fault);
}

Result<std::vector<double>> ParseProbabilities(const Question& question, const JsonObject& answer,
                                               const std::vector<std::string>& outcomes) {
  const Json* member = answer.if_contains("probabilities");
  if (member == nullptr || member->is_null()) return {};
  const JsonObject& given = GetObject(answer, "probabilities");
  std::vector<double> probabilities;
  for (const std::string& outcome : outcomes) {
    const auto probability = given.contains(outcome) ? InRange(given, outcome, 1) : 0.0;
    if (!probability) return Unusable(question, "has a probability outside 0 to 1");
    probabilities.push_back(*probability);
  }
  const double sum = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  if (std::abs(sum - 1) > kRounding * static_cast<double>(outcomes.size() + 1)) {
    return Unusable(question, "has probabilities that do not add up to 1");
  }
  return probabilities;
}

double Confidence(QuestionType type, const std::vector<double>& probabilities) {
  if (probabilities.size() == 1) return 1;
  const auto count = static_cast<double>(probabilities.size());
  const auto best = std::ranges::max_element(probabilities);
  if (type == QuestionType::kChoice) return std::max(0.0, (*best - 1 / count) / (1 - 1 / count));
  const auto mode = static_cast<double>(best - probabilities.begin());
  double spread = 0;
  double uniform_spread = 0;
  for (size_t i = 0; i < probabilities.size(); ++i) {
    const auto level = static_cast<double>(i);
    spread += probabilities[i] * std::abs(level - mode);
    uniform_spread += std::abs(level - (count - 1) / 2) / count;
  }
  return std::max(0.0, 1 - spread / uniform_spread);
}

}  // namespace

Result<Answer> ParseAnswer(const Question& question, const Json& answer) {
  const JsonObject* fields = answer.if_object();
  if (fields == nullptr) return Unusable(question, "is missing");
  const std::string_view type = TypeName(question.type);
  if (GetString(*fields, "type").value_or(type) != type) {
    return Unusable(question, fmt::format("is not a {}", type));
  }
  if (question.type == QuestionType::kNoul) {
    const auto yes = InRange(*fields, "noul", 1);
    if (!yes) return Unusable(question, "is not a number from 0 to 1");
    return Answer{.value = *yes, .confidence = std::abs(2 * *yes - 1)};
  }

  const std::vector<std::string> outcomes = question.Outcomes();
  Answer parsed;
  DISCERN_ASSIGN(parsed.probabilities, ParseProbabilities(question, *fields, outcomes));
  const auto stated_confidence = InRange(*fields, "confidence", 1);
  if (GetNumber(*fields, "confidence") && !stated_confidence) {
    return Unusable(question, "has a confidence outside 0 to 1");
  }
  parsed.confidence = parsed.probabilities.empty()
                          ? stated_confidence.value_or(0)
                          : Confidence(question.type, parsed.probabilities);
  const auto count = static_cast<double>(outcomes.size());
  if (question.type == QuestionType::kScore) {
    const auto score = InRange(*fields, "score", count - 1 + kRounding * count);
    if (!score) return Unusable(question, fmt::format("is not a number from 0 to {}", count - 1));
    parsed.value = std::min(*score, count - 1);
    return parsed;
  }
  const auto choice = GetString(*fields, "choice");
  const auto chosen = choice ? std::ranges::find(outcomes, *choice) : outcomes.end();
  if (chosen == outcomes.end()) return Unusable(question, "is not one of its options");
  parsed.choice = *chosen;
  parsed.value = parsed.probabilities.empty() ? 1 / count + parsed.confidence * (1 - 1 / count)
                                              : parsed.probabilities[chosen - outcomes.begin()];
  return parsed;
}

JsonObject ToWire(const Question& question, const Answer& answer) {
  const std::string_view type = TypeName(question.type);
  JsonObject wire;
  wire["type"] = type;
  wire[type] = question.type == QuestionType::kChoice ? Json(answer.choice) : Json(answer.value);
  if (question.type == QuestionType::kNoul) return wire;

  wire["confidence"] = Rounded(answer.confidence, 2);
  const std::vector<std::string> outcomes = question.Outcomes();
  if (question.type == QuestionType::kScore) {
    JsonObject& legend = wire["legend"].emplace_object();
    for (size_t i = 0; i < outcomes.size(); ++i) {
      legend[outcomes[i]] = question.criteria.get_array()[i];
    }
  }
  if (!answer.probabilities.empty()) {
    JsonObject& probabilities = wire["probabilities"].emplace_object();
    for (size_t i = 0; i < outcomes.size(); ++i) {
      probabilities[outcomes[i]] = answer.probabilities[i];
    }
  }
  return wire;
}

}  // namespace discern::judge
