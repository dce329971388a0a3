#include "base/json_outline.h"

#include "base/utf8.h"

namespace discern {
namespace {

std::string Scalar(const Json& value) {
  if (value.is_string()) return OneLine(value.get_string(), 1000);
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (value.is_null() || value == JsonArray() || value == JsonObject()) return "none";
  return ToJson(value);
}

void AppendOutline(std::string& out, std::string_view label, const Json& value, size_t depth) {
  out.append(2 * depth, ' ').append(label);
  if (const JsonObject* object = value.if_object(); object != nullptr && !object->empty()) {
    out += '\n';
    for (const auto& [key, member] : *object) {
      AppendOutline(out, OneLine(key) + ':', member, depth + 1);
    }
  } else if (const JsonArray* items = value.if_array(); items != nullptr && !items->empty()) {
    out += '\n';
    for (const Json& item : *items) AppendOutline(out, "-", item, depth + 1);
  } else {
    out += ' ' + Scalar(value) + '\n';
  }
}

}  // namespace

std::string Outline(const JsonObject& object) {
  std::string out;
  for (const auto& [key, member] : object) AppendOutline(out, OneLine(key) + ':', member, 0);
  return out;
}

}  // namespace discern
