#include "base/json_schema.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern {
namespace {

std::string_view TypeOf(const Json& value) {
  if (value.is_object()) return "object";
  if (value.is_array()) return "array";
  if (value.is_string()) return "string";
  if (value.is_bool()) return "boolean";
  const auto number = AsNumber(value);
  if (!number) return "null";
  return std::trunc(*number) == *number ? "integer" : "number";
}

std::vector<std::string> TypesOf(const JsonObject& schema) {
  if (const auto type = GetString(schema, "type")) return {std::string(*type)};
  return GetStrings(schema, "type");
}

bool HasType(const Json& value, const JsonObject& schema) {
  const std::vector<std::string> types = TypesOf(schema);
  const std::string_view actual = TypeOf(value);
  return types.empty() || std::ranges::any_of(types, [&](const std::string& type) {
           return type == actual || (type == "number" && actual == "integer");
         });
}

std::string Named(std::string_view path) {
  return path.empty() ? "the value" : fmt::format("`{}`", OneLine(path));
}

std::string Child(std::string_view path, std::string_view key) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
}

Status CheckRange(double amount, const JsonObject& schema, std::string_view least_key,
                  std::string_view most_key, std::string_view unit, std::string_view path) {
  if (const auto least = GetNumber(schema, least_key); least && amount < *least) {
    if (amount == 0 && !unit.empty()) {
      return Fail(ErrorCode::kInvalid, "{} must not be empty", Named(path));
    }
    return Fail(ErrorCode::kInvalid, "{} must be at least {}{}", Named(path), *least, unit);
  }
  if (const auto most = GetNumber(schema, most_key); most && amount > *most) {
    return Fail(unit.empty() ? ErrorCode::kInvalid : ErrorCode::kTooLarge,
                "{} must be at most {}{}", Named(path), *most, unit);
  }
  return {};
}

Status CheckAnyOf(const Json& value, const JsonArray& options, std::string_view path) {
  Status outcome;
  for (const Json& option : options) {
    Status tried = CheckSchema(value, option.as_object(), path);
    if (tried) return {};
    // The option of the value's own type explains best what is wrong.
    if (outcome || HasType(value, option.as_object())) outcome = std::move(tried);
  }
  return outcome;
}

std::unexpected<Error> UnknownKey(std::string_view key, const JsonObject& properties,
                                  std::string_view path) {
  std::vector<std::string_view> known;
  for (const auto& property : properties) known.emplace_back(property.key());
  const std::string_view nearest = Nearest(key, known);
  std::string advice = fmt::format("did you mean {}?", Named(Child(path, nearest)));
  if (nearest.empty()) {
    const std::vector<std::string> all(known.begin(), known.end());
    advice = all.empty() ? "none is taken here" : "the known ones are " + Join(all, ", ");
  }
  return Fail(ErrorCode::kInvalid, "unknown key {}; {}", Named(Child(path, key)), advice);
}

}  // namespace

Status CheckSchema(const JsonObject& object, const JsonObject& schema, std::string_view path) {
  const JsonObject& properties = GetObject(schema, "properties");
  const JsonArray& required = GetArray(schema, "required");
  for (const auto& [key, member] : object) {
    const bool known = properties.contains(key);
    if (!known && GetBool(schema, "additionalProperties") == false) {
      return UnknownKey(key, properties, path);
    }
    if (member.is_null() && std::ranges::find(required, Json(key)) == required.end()) continue;
    const JsonObject& rule =
        known ? GetObject(properties, key) : GetObject(schema, "additionalProperties");
    if (!rule.empty()) DISCERN_TRY(CheckSchema(member, rule, Child(path, key)));
  }
  for (const Json& key : required) {
    if (!object.contains(key.as_string())) {
      return Fail(ErrorCode::kInvalid, "{} is required", Named(Child(path, key.as_string())));
    }
  }
  return {};
}

Status CheckSchema(const Json& value, const JsonObject& schema, std::string_view path) {
  if (!HasType(value, schema)) {
    return Fail(ErrorCode::kInvalid, "{} must be of type {}, not {}", Named(path),
                Join(TypesOf(schema), " or "), TypeOf(value));
  }
  if (const JsonArray& allowed = GetArray(schema, "enum");
      !allowed.empty() && std::ranges::find(allowed, value) == allowed.end()) {
    return Fail(ErrorCode::kInvalid, "{} must be one of {}", Named(path), ToJson(allowed));
  }
  DISCERN_TRY(CheckAnyOf(value, GetArray(schema, "anyOf"), path));

  if (const JsonObject* object = value.if_object()) return CheckSchema(*object, schema, path);
  if (const auto number = AsNumber(value)) {
    return CheckRange(*number, schema, "minimum", "maximum", "", path);
  }
  if (value.is_string() && (schema.contains("minLength") || schema.contains("maxLength"))) {
    return CheckRange(static_cast<double>(CountCodePoints(value.get_string())), schema, "minLength",
                      "maxLength", " characters long", path);
  }
  if (const JsonArray* items = value.if_array()) {
    DISCERN_TRY(CheckRange(static_cast<double>(items->size()), schema, "minItems", "maxItems",
                           " items long", path));
    const JsonObject& rule = GetObject(schema, "items");
    for (size_t i = 0; i < items->size() && !rule.empty(); ++i) {
      DISCERN_TRY(CheckSchema((*items)[i], rule, fmt::format("{}[{}]", path, i)));
    }
  }
  return {};
}

}  // namespace discern
