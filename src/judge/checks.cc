#include "judge/checks.h"

#include <algorithm>
#include <stdexcept>

#include "base/embedded.h"
#include "base/json_schema.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::judge {

std::span<const EmbeddedFile> CheckFiles();

namespace {

constexpr std::string_view kKeyMark = "<key>";

const JsonObject& EntrySchema() {
  static const JsonObject schema = [] {
    const JsonObject bounds = *ParseJsonObject(R"({
      "type": "object", "additionalProperties": false,
      "properties": {"min": {"type": "number", "minimum": 0, "maximum": 1},
                     "max": {"type": "number", "minimum": 0, "maximum": 1}}})");
    JsonObject entry = *ParseJsonObject(R"({
      "type": "object", "additionalProperties": false, "required": ["id"],
      "properties": {
        "id": {"type": "string", "minLength": 1, "maxLength": 64},
        "why": {"type": "string"},
        "scope": {"type": "string"},
        "type": {"enum": ["noul", "choice", "score"]},
        "instructions": {"type": "string", "minLength": 1},
        "criteria": {"type": ["object", "array"]},
        "precedence": {"type": "integer", "minimum": -1000000, "maximum": 1000000},
        "enabled": {"type": "boolean"}}})");
    JsonObject& properties = entry["properties"].get_object();
    properties["keep"] = bounds;
    properties["thresholds"] = JsonObject{{"type", "object"}, {"additionalProperties", bounds}};
    return entry;
  }();
  return schema;
}

Status SetBounds(Check& check, std::string_view judge, const JsonObject& given) {
  const Bounds bounds{GetNumber(given, "min"), GetNumber(given, "max")};
  if (bounds.min.value_or(0) > bounds.max.value_or(1)) {
    return Fail(ErrorCode::kInvalid, "min is above max, so nothing would pass");
  }
  std::erase_if(check.thresholds, [&](const auto& entry) { return entry.first == judge; });
  check.thresholds.emplace_back(judge, bounds);
  return {};
}

Status SetFields(Check& check, const JsonObject& fields) {
  check.why = GetString(fields, "why").value_or(check.why);
  check.scope = GetString(fields, "scope").value_or(check.scope);
  check.enabled = GetBool(fields, "enabled").value_or(check.enabled);
  check.precedence = static_cast<int>(GetInteger(fields, "precedence").value_or(check.precedence));

  JsonObject question = ToWire(check.question);
  // The criteria of a noul explain one wording, and would pull against another.
  if (fields.contains("instructions") && check.question.type == QuestionType::kNoul) {
    question.erase("criteria");
  }
  for (const char* name : {"type", "instructions", "criteria"}) {
    if (const Json* value = fields.if_contains(name); value != nullptr && !value->is_null()) {
      question[name] = *value;
    }
  }
  DISCERN_ASSIGN(check.question, ParseQuestion(check.id, question));

  const JsonObject& thresholds = GetObject(fields, "thresholds");
  for (const auto& entry : thresholds) {
    DISCERN_TRY(SetBounds(check, entry.key(), GetObject(thresholds, entry.key())));
  }
  if (fields.contains("keep")) return SetBounds(check, kHostedJudge, GetObject(fields, "keep"));
  return {};
}

// What the features rely on. `original` is null for a new check.
Status CheckUsersEntry(const Check& check, const Check* original) {
  if (original != nullptr) {
    if (check.scope != original->scope || check.question.type != original->question.type) {
      return Fail(ErrorCode::kInvalid, "a built-in check keeps its scope and type; use a new id");
    }
  } else if (!IsLower(check.id.front()) || !std::ranges::all_of(check.id, [](char c) {
               return IsLower(c) || IsDigit(c) || c == '-';
             })) {
    return Fail(ErrorCode::kInvalid,
                "an id is a lower-case letter, then letters, digits or hyphens");
  } else if (check.scope != "result" && check.scope != "query") {
    return Fail(ErrorCode::kInvalid, "scope must be result or query");
  } else if (check.question.type == QuestionType::kChoice) {
    return Fail(ErrorCode::kInvalid, "a choice has no threshold; use a noul or a score");
  }
  if (check.feature == "gate" && check.scope != "query" &&
      !ToJson(check.question.instructions).contains(kKeyMark)) {
    return Fail(ErrorCode::kInvalid, "the instructions must name their subject as `results.{}`",
                kKeyMark);
  }
  return {};
}

}  // namespace

Bounds Check::BoundsFor(std::string_view judge) const {
  for (const auto& [name, bounds] : thresholds) {
    if (name == judge) return bounds;
  }
  return {};
}

Question Check::About(std::string_view key) const {
  Question about = question;
  about.id = fmt::format("{}_{}", id, key);
  if (const auto* wording = question.instructions.if_string()) {
    about.instructions = ReplaceAll(*wording, kKeyMark, key);
  }
  return about;
}

double Check::Scale(const Answer& answer) const {
  if (question.type != QuestionType::kScore) return answer.value;
  return answer.value / std::max(1.0, static_cast<double>(question.Outcomes().size()) - 1);
}

const CheckTable& CheckTable::BuiltIn() {
  static const CheckTable built_in = [] {
    CheckTable table;
    const auto add = [&](const EmbeddedFile& file) -> Status {
      DISCERN_ASSIGN(const Json entries, ParseJson(file.bytes));
      for (const Json& entry : entries.as_array()) {
        DISCERN_TRY(table.Apply(entry, file.name.substr(0, file.name.find('.')), "check"));
      }
      return {};
    };
    for (const EmbeddedFile& file : CheckFiles()) {
      if (const Status added = add(file); !added) {
        throw std::logic_error(fmt::format("{}: {}", file.name, added.error().message));
      }
    }
    return table;
  }();
  return built_in;
}

Result<CheckTable> CheckTable::With(const JsonArray& user_checks) {
  CheckTable table = BuiltIn();
  for (size_t i = 0; i < user_checks.size(); ++i) {
    DISCERN_TRY(table.Apply(user_checks[i], "", fmt::format("gate.checks[{}]", i)));
  }
  return table;
}

// `feature` is empty for an entry of the user's.
Status CheckTable::Apply(const Json& entry, std::string_view feature, const std::string& place) {
  DISCERN_TRY(CheckSchema(entry, EntrySchema(), place));
  const std::string id(*GetString(entry.get_object(), "id"));
  const bool built_in = !feature.empty();
  const auto known = std::ranges::find(checks_, id, &Check::id);
  const Check* original = known == checks_.end() ? nullptr : &*known;
  if (original != nullptr && (built_in || !original->built_in)) {
    return Fail(ErrorCode::kInvalid, "{}: the id \"{}\" is used twice", place, id);
  }
  Check check{.id = id, .feature = std::string(feature)};
  if (!built_in) check = original ? *original : Check{id, "gate", "result"};
  check.built_in = built_in;

  Status status = SetFields(check, entry.get_object());
  if (status && !built_in) status = CheckUsersEntry(check, original);
  if (!status) {
    return Fail(ErrorCode::kInvalid, "{} ({}): {}", place, OneLine(id), status.error().message);
  }
  (original ? *known : checks_.emplace_back()) = std::move(check);
  return {};
}

void CheckTable::Override(std::string_view id, const Bounds& bounds) {
  const auto check = std::ranges::find(checks_, id, &Check::id);
  if (check == checks_.end()) return;
  for (auto& [judge, ends] : check->thresholds) {
    if (bounds.min) ends.min = bounds.min;
    if (bounds.max) ends.max = bounds.max;
  }
}

const Check* CheckTable::Find(std::string_view id) const {
  const auto found = std::ranges::find(checks_, id, &Check::id);
  return found == checks_.end() ? nullptr : &*found;
}

std::vector<const Check*> CheckTable::Of(std::string_view feature) const {
  std::vector<const Check*> enabled;
  for (const Check& check : checks_) {
    if (check.enabled && check.feature == feature) enabled.push_back(&check);
  }
  std::ranges::stable_sort(enabled, {}, &Check::precedence);
  return enabled;
}

JsonObject ToWire(const Check& check) {
  JsonObject wire{{"id", check.id}, {"feature", check.feature}, {"why", check.why}};
  if (!check.scope.empty()) wire["scope"] = check.scope;
  for (const auto& field : ToWire(check.question)) wire[field.key()] = field.value();
  JsonObject& thresholds = wire["thresholds"].emplace_object();
  for (const auto& [judge, bounds] : check.thresholds) {
    JsonObject& ends = thresholds[judge].emplace_object();
    if (bounds.min) ends["min"] = *bounds.min;
    if (bounds.max) ends["max"] = *bounds.max;
  }
  wire["precedence"] = check.precedence;
  wire["enabled"] = check.enabled;
  wire["builtIn"] = check.built_in;
  return wire;
}

}  // namespace discern::judge
