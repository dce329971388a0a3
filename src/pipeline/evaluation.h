#pragma once

#include <string>
#include <vector>

#include "pipeline/working_set.h"

namespace discern::pipeline {

// Whether any of `answers` is in what the set hands on, comparing whole words without case:
// {fate, found, kept} with sizes in code points. `fate` is "kept", or says where the answer was
// lost: "not-found", "dropped", "cut" or "removed". A loss adds `returned` and, unless the answer
// was never found, its `url` and `passage`, and the `reason` for a drop.
JsonObject Outcome(const WorkingSet& set, const std::vector<std::string>& answers);

// {questions, failed, answersKept, textKept, fates, medianMs, cost}. Each share is {value, low,
// high} with a 95% interval. An outcome with the fate "failed" counts as a lost answer.
JsonObject SummarizeOutcomes(const JsonArray& outcomes);

}  // namespace discern::pipeline
