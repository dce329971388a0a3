#include "base/json.h"

#include <cmath>

namespace discern {
namespace {

const Json& Member(const JsonObject& object, std::string_view key) {
  static const Json absent;
  const Json* member = object.if_contains(key);
  return member != nullptr ? *member : absent;
}

}  // namespace

std::optional<std::string_view> GetString(const JsonObject& object, std::string_view key) {
  const auto* text = Member(object, key).if_string();
  return text != nullptr ? std::optional<std::string_view>(*text) : std::nullopt;
}

std::optional<double> GetNumber(const JsonObject& object, std::string_view key) {
  return AsNumber(Member(object, key));
}

std::optional<int64_t> GetInteger(const JsonObject& object, std::string_view key) {
  boost::json::error_code inexact;
  const auto number = Member(object, key).to_number<int64_t>(inexact);
  return inexact ? std::nullopt : std::optional(number);
}

std::optional<bool> GetBool(const JsonObject& object, std::string_view key) {
  const bool* flag = Member(object, key).if_bool();
  return flag != nullptr ? std::optional(*flag) : std::nullopt;
}

const JsonObject& GetObject(const JsonObject& object, std::string_view key) {
  static const JsonObject empty;
  const JsonObject* member = Member(object, key).if_object();
  return member != nullptr ? *member : empty;
}

const JsonArray& GetArray(const JsonObject& object, std::string_view key) {
  static const JsonArray empty;
  const JsonArray* member = Member(object, key).if_array();
  return member != nullptr ? *member : empty;
}

std::vector<std::string> GetStrings(const JsonObject& object, std::string_view key) {
  std::vector<std::string> strings;
  for (const Json& item : GetArray(object, key)) {
    if (const auto* text = item.if_string()) strings.emplace_back(*text);
  }
  return strings;
}

std::optional<double> AsNumber(const Json& value) {
  return value.is_number() ? std::optional(value.to_number<double>()) : std::nullopt;
}

JsonArray ToJsonArray(const std::vector<std::string>& strings) {
  return JsonArray(strings.begin(), strings.end());
}

double Rounded(double number, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(number * scale) / scale;
}

}  // namespace discern
