#pragma once

#include "engine/call.h"
#include "pipeline/working_set.h"

namespace discern::engine {

// The search stage: adds to `set` what the configured provider finds for its query. `request` may
// override `count`, `freshness`, `includeDomains` and `excludeDomains`.
Status Search(Call& call, const JsonObject& request, pipeline::WorkingSet& set);

// {provider, ready, setDefault}, with `keySource`, or `problem` when it cannot work. No network.
Result<JsonObject> DescribeSearch(Call& call);

}  // namespace discern::engine
