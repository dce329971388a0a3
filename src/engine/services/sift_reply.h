#pragma once

#include "engine/call.h"
#include "pipeline/working_set.h"

namespace discern::engine {

// `results` and `text` for a screened set. Stores whatever was left out, so that the ids that the
// reply gives can be recalled; if the store fails, the reply says so instead.
JsonObject SiftReply(Call& call, const pipeline::WorkingSet& set);

}  // namespace discern::engine
