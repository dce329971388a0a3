#pragma once

#include "base/json.h"
#include "judge/question.h"
#include "store/database.h"

// What hosted judges have cost, by UTC day, over all projects and processes.
namespace discern::judge {

Status RecordUsage(store::Database& state, const Usage& usage);

// {today, total}, each as ToWire gives a Usage.
Result<JsonObject> DescribeUsage(store::Database& state);

}  // namespace discern::judge
