#pragma once

#include <string>

#include "base/json.h"

namespace discern {

// Nested values as indented "key: value" lines.
std::string Outline(const JsonObject& object);

}  // namespace discern
