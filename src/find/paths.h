#pragma once

#include <string_view>

#include "find/query.h"
#include "find/signals.h"

namespace discern::find {

// What a file is called, by those who import it: `cors/index.ts` is named "cors".
struct ModulePath {
  explicit ModulePath(std::string_view path);

  std::string_view name;     // without its extension
  std::string_view folders;  // all above it, with no final slash
  std::string_view parent;   // the last of those
};

// The signals that a path gives by itself. Tests, examples and the like count against a file only
// when the query does not ask for them.
Signals PathSignals(std::string_view path, const Query& query);

}  // namespace discern::find
