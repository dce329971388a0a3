#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace discern {

// Objects keep their keys in insertion order. Beware that `Json{x}` may make an array: use
// `Json(x)`.
using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

inline constexpr size_t kMaxJsonDepth = 128;

// Accepts JSON as people save it: with a byte-order mark, comments or trailing commas. Malformed
// UTF-8 and lone surrogates become U+FFFD. An error names the line and column.
Result<Json> ParseJson(std::string_view text);
// The same, for text that must hold an object.
Result<JsonObject> ParseJsonObject(std::string_view text);
// Whether `text` holds nothing but white space and comments.
bool IsBlankJson(std::string_view text);

// One line, always valid UTF-8.
std::string ToJson(const Json& value);
std::string ToJson(const JsonObject& object);
std::string ToPrettyJson(const Json& value);

// Each of these treats a member of another type as absent. Views point into `object`.
std::optional<std::string_view> GetString(const JsonObject& object, std::string_view key);
std::optional<double> GetNumber(const JsonObject& object, std::string_view key);
std::optional<int64_t> GetInteger(const JsonObject& object, std::string_view key);
std::optional<bool> GetBool(const JsonObject& object, std::string_view key);
// Empty when absent.
const JsonObject& GetObject(const JsonObject& object, std::string_view key);
const JsonArray& GetArray(const JsonObject& object, std::string_view key);
std::vector<std::string> GetStrings(const JsonObject& object, std::string_view key);

std::optional<double> AsNumber(const Json& value);
JsonArray ToJsonArray(const std::vector<std::string>& strings);
// For scores and times in replies, where further digits are noise.
double Rounded(double number, int decimals = 3);

}  // namespace discern
