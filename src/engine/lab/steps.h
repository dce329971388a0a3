#pragma once

#include <string_view>

#include "engine/call.h"

// A step is {stage, ...fields}. stages.json lists each stage's fields, most of which stand for a
// setting. None stands for an endpoint or a key, so a run from a file cannot redirect either.
namespace discern::engine::lab {

// A file of lab/ or examples/, by name.
std::string_view LabFile(std::string_view name);

// {stage: {about, cost, fields: {name: JSON Schema}}}, with the defaults of `config`.
JsonObject DescribeStages(const Config& config);

Status CheckSteps(const JsonArray& steps);

// The stages that `config` has switched on, with no field set.
JsonArray ConfiguredSteps(const Config& config);

// `call` with the settings of a checked step in force.
Result<Call> CallFor(const Call& call, const JsonObject& step);

// {config, differences}: the settings that make `search` run checked steps, and a sentence for each
// thing that settings cannot express.
Result<JsonObject> StepsAsConfig(const Call& call, const JsonArray& steps);

}  // namespace discern::engine::lab
