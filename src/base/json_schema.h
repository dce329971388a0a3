#pragma once

#include <string_view>

#include "base/json.h"

namespace discern {

// Checks `value` against the part of JSON Schema that we write: type (one or a list), enum, anyOf,
// minimum, maximum, minLength, maxLength, minItems, maxItems, items, properties, required and
// additionalProperties. An optional member that is null counts as absent, as models often send
// those. The error names the place, starting from `path`, and for an unknown key the nearest one.
Status CheckSchema(const Json& value, const JsonObject& schema, std::string_view path = "");
Status CheckSchema(const JsonObject& object, const JsonObject& schema, std::string_view path = "");

}  // namespace discern
