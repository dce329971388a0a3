#pragma once

#include "engine/call.h"
#include "route/assessment.h"
#include "route/task.h"

namespace discern::engine {

// The user's hosted judge, or else the embedded one. Use it only while `call` and `task` live.
route::Assessor AssessorFor(Call& call, const route::Task& task);

}  // namespace discern::engine
