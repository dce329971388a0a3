#include "judge/question.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::judge {
namespace {

constexpr size_t kMaxOptions = 255;
constexpr size_t kMaxLevels = 10;
constexpr size_t kMaxQuestions = 10'000;

bool IsContent(const Json& value) { return value.is_string() || value.is_structured(); }

bool IsBlank(const Json& value) {
  return value.is_null() || (value.is_string() && Trim(value.get_string()).empty());
}

// What is wrong with the question, or nothing.
std::string_view Fault(const Question& question) {
  if (!question.instructions.is_null() && !IsContent(question.instructions)) {
    return "instructions must be a string, an object or a list";
  }
  const JsonObject* named = question.criteria.if_object();
  const bool described = named != nullptr && std::ranges::all_of(*named, [](const auto& entry) {
                           return entry.value().is_null() || IsContent(entry.value());
                         });
  switch (question.type) {
    case QuestionType::kNoul:
      if (!question.criteria.is_null() &&
          (!described || named->size() != named->count("true") + named->count("false"))) {
        return R"(the criteria of a noul are {"true": description, "false": description})";
      }
      if (IsBlank(question.instructions) && (named == nullptr || named->empty())) {
        return "a noul needs instructions";
      }
      break;
    case QuestionType::kChoice:
      if (!described || named->empty() || named->size() > kMaxOptions) {
        return "a choice needs criteria: an object of 1 to 255 options, each a description or null";
      }
      break;
    case QuestionType::kScore:
      const JsonArray* levels = question.criteria.if_array();
      if (levels == nullptr || levels->empty() || levels->size() > kMaxLevels ||
          !std::ranges::all_of(*levels, IsContent)) {
        return "a score needs criteria: a list of 1 to 10 described levels, lowest first";
      }
      break;
  }
  return {};
}

}  // namespace

std::string_view TypeName(QuestionType type) {
  if (type == QuestionType::kNoul) return "noul";
  return type == QuestionType::kChoice ? "choice" : "score";
}

std::vector<std::string> Question::Outcomes() const {
  std::vector<std::string> outcomes;
  if (type == QuestionType::kChoice && criteria.is_object()) {
    for (const auto& option : criteria.get_object()) outcomes.emplace_back(option.key());
  } else if (type == QuestionType::kScore && criteria.is_array()) {
    while (outcomes.size() < criteria.get_array().size()) {
      outcomes.push_back(std::to_string(outcomes.size()));
    }
  }
  return outcomes;
}

Question Noul(std::string id, std::string_view instructions) {
  return {.id = std::move(id), .instructions = Json(instructions)};
}

Result<Question> ParseQuestion(std::string id, const Json& question) {
  const auto invalid = [name = OneLine(id, 60)](std::string_view fault) {
    return Fail(ErrorCode::kInvalid, "question \"{}\": {}", name, fault);
  };
  const JsonObject* fields = question.if_object();
  if (fields == nullptr) return invalid("must be an object with a type and instructions");

  Question parsed{.id = std::move(id)};
  const auto type = GetString(*fields, "type");
  if (type == "choice") {
    parsed.type = QuestionType::kChoice;
  } else if (type == "score") {
    parsed.type = QuestionType::kScore;
  } else if (type != "noul") {
    return invalid("type must be noul, choice or score");
  }
  for (const auto& field : *fields) {
    if (field.key() == "instructions") {
      parsed.instructions = field.value();
    } else if (field.key() == "criteria") {
      parsed.criteria = field.value();
    } else if (field.key() != "type" && field.key() != "id") {
      return invalid(
          fmt::format("unknown field \"{}\"; the fields are type, instructions and criteria",
                      OneLine(field.key(), 40)));
    }
  }
  if (const std::string_view fault = Fault(parsed); !fault.empty()) return invalid(fault);
  return parsed;
}

Result<std::vector<Question>> ParseQuestions(const Json& questions) {
  std::vector<std::pair<std::string_view, const Json*>> entries;
  if (const JsonObject* by_id = questions.if_object()) {
    for (const auto& entry : *by_id) entries.emplace_back(entry.key(), &entry.value());
  } else if (const JsonArray* list = questions.if_array()) {
    for (const Json& entry : *list) {
      const auto id = entry.is_object() ? GetString(entry.get_object(), "id") : std::nullopt;
      if (!id) return Fail(ErrorCode::kInvalid, "questions: each one in a list needs an id");
      entries.emplace_back(*id, &entry);
    }
  }
  if (entries.empty()) return Fail(ErrorCode::kInvalid, "questions: give at least one");
  if (entries.size() > kMaxQuestions) {
    return Fail(ErrorCode::kTooLarge, "questions: give at most {} at once", kMaxQuestions);
  }
  std::vector<Question> parsed;
  std::set<std::string_view> ids;
  for (const auto& [id, question] : entries) {
    if (!ids.insert(id).second) {
      return Fail(ErrorCode::kInvalid, "questions: the id \"{}\" is used twice", OneLine(id, 60));
    }
    DISCERN_ASSIGN(parsed.emplace_back(), ParseQuestion(std::string(id), *question));
  }
  return parsed;
}

JsonObject ToWire(const Question& question) {
  JsonObject wire;
  wire["type"] = TypeName(question.type);
  if (!question.instructions.is_null()) wire["instructions"] = question.instructions;
  if (!question.criteria.is_null()) wire["criteria"] = question.criteria;
  return wire;
}

JsonObject ToWire(std::span<const Question> questions) {
  JsonObject wire;
  for (const Question& question : questions) wire[question.id] = ToWire(question);
  return wire;
}

Usage& Usage::operator+=(const Usage& other) {
  input_tokens += other.input_tokens;
  output_tokens += other.output_tokens;
  cost += other.cost;
  requests += other.requests;
  return *this;
}

JsonObject ToWire(const Usage& usage) {
  return {{"input_tokens", usage.input_tokens},
          {"output_tokens", usage.output_tokens},
          {"cost", Rounded(usage.cost, 9)},
          {"requests", usage.requests}};
}

}  // namespace discern::judge
