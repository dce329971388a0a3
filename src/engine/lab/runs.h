#pragma once

#include <string_view>

#include "engine/call.h"

// The recorded runs of a project. docs/lab.md has the format.
namespace discern::engine::lab {

inline constexpr int64_t kRunFormat = 1;

// Not yet stored.
JsonObject NewRun(std::string_view name, std::string_view query);

// Keeps the first `keep` steps that succeeded, then runs checked `steps`, storing the run after
// each. A step that fails is recorded with its cause, and the rest as not run.
Status ExtendRun(const Call& call, JsonObject& run, size_t keep, const JsonArray& steps);

// The parameters of its steps.
JsonArray StepsOf(const JsonObject& run);

// The runs of an exported file, checked, and with new ids.
Result<std::vector<JsonObject>> ParseRuns(std::string_view text);

// Masks its secrets.
Status StoreRun(const Call& call, const JsonObject& run);
Result<JsonObject> LoadRun(const Call& call, std::string_view id);
Status DeleteRun(const Call& call, std::string_view id);
// Newest first: [{id, name, query, specimen, steps, totals}], where `steps` are the parameters.
Result<JsonArray> ListRuns(const Call& call);

// Makes the specimen run, unless the project has had a run before.
Status AddSpecimenOnce(const Call& call);

}  // namespace discern::engine::lab
