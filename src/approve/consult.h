#pragma once

#include "approve/decision.h"
#include "judge/checks.h"
#include "judge/judge.h"

namespace discern::approve {

// Lets `judge` settle a decision that `is_for_judge`. It sees the request in full or not at all,
// and the worst it can do is send the request to the user. A failure is ruled by `onFail`.
void Consult(judge::Judge& judge, const judge::CheckTable& checks, const Request& request,
             const Settings& settings, const Deadline& deadline, Decision& decision);

// The ruling when the judge could not be asked.
[[nodiscard]] Ruling JudgeFailed(const Error& error, const Settings& settings, const Ruling& local);

}  // namespace discern::approve
