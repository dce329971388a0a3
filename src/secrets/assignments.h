#pragma once

#include <string_view>
#include <vector>

#include "secrets/finding.h"

namespace discern::secrets {

// A value given to a name that calls it a secret, in any syntax: `A=b`, `"a": "b"`, `--a b`,
// `<a>b</a>`, `set("a", "b")`, "the a is b". `at` lies in the name. Returns where the name ends.
size_t FindAssignment(std::string_view text, size_t at, std::vector<Finding>& findings);

// The same judgment for a whole `value` whose name is known, as in parsed JSON.
void FindNamedValue(std::string_view name, std::string_view value, std::vector<Finding>& findings);

}  // namespace discern::secrets
