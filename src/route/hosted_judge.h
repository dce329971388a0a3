#pragma once

#include "judge/checks.h"
#include "judge/judge.h"
#include "route/assessment.h"
#include "route/task.h"

namespace discern::route {

// Asks for effort, stakes and model as separate questions of one request. `task` must be masked
// already, as it is shortened here; `max_chars` bounds its prompt.
Result<Assessment> AssessHosted(judge::Judge& judge, const judge::CheckTable& checks,
                                const Task& task, const Inquiry& inquiry, size_t max_chars,
                                const Deadline& deadline);

}  // namespace discern::route
