#pragma once

#include "engine/call.h"
#include "pipeline/working_set.h"

namespace discern::engine::lab {

// Runs one checked step on the engine's own stages, leaving only its records in `set.stages`. Gives
// its metrics: {searchTokens, judgeTokens, cost, ms, results, chars}. `texts` receives the search
// text of each fetched page. After a failure, `set` is of no further use.
Result<JsonObject> Execute(const Call& call, const JsonObject& step, pipeline::WorkingSet& set,
                           JsonArray& texts);

// Runs checked steps on one question of pipeline/questions.h, screens the result as for an agent,
// and gives its pipeline::Outcome with {id, query, answers, ms, cost}. A step that fails gives the
// fate "failed" and its `reason`.
Result<JsonObject> Evaluate(const Call& call, const JsonArray& steps, const JsonObject& question);

}  // namespace discern::engine::lab
