#pragma once

#include <string_view>

#include "pipeline/working_set.h"

// A working set as JSON, from which later stages can go on. docs/lab.md has the format.
namespace discern::pipeline {

// The snapshots of a run share `texts`, where each text is held once and named by its position.
size_t Intern(JsonArray& texts, std::string_view text);
JsonObject Snapshot(const WorkingSet& set, JsonArray& texts);

// Checks the snapshot first, as it may come from a file. If the texts no longer split into the
// recorded passages, the set comes back unranked.
Result<WorkingSet> Restore(const JsonObject& snapshot, const JsonArray& texts);

// For when the texts have changed.
void ForgetRanking(WorkingSet& set);

}  // namespace discern::pipeline
