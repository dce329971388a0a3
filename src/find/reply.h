#pragma once

#include <string_view>

#include "base/json.h"
#include "find/find.h"

namespace discern::find {

// {hits, coverage, text, trace}, as docs/find.md describes them. In `text`, which an agent reads,
// each path follows `prefix`: the way from the agent's own folder to the root that was searched.
JsonObject ToReply(const Report& report, std::string_view prefix);

}  // namespace discern::find
