#pragma once

#include <optional>

#include "engine/call.h"
#include "pipeline/working_set.h"

namespace discern::engine {

struct SiftOptions {
  std::optional<size_t> budget;  // unset: `gate.budget`, if that is set
  bool named_by_user = false;    // the user typed the source, so screening removes nothing
};

// Runs the stages that are switched on (dedupe, rank, gate, trim, screen) and gives the reply of
// `sift`. Stages already in `set`, such as the search, open its trace.
Result<JsonObject> Sift(Call& call, pipeline::WorkingSet set, const SiftOptions& options);

// The dedupe stage as the settings have it, whether or not it is switched on.
void Dedupe(const Call& call, pipeline::WorkingSet& set);

// The set's trace, scrubbed. Also appends it to `debug.file`, if that is set.
Result<JsonObject> RecordTrace(Call& call, const pipeline::WorkingSet& set);

}  // namespace discern::engine
