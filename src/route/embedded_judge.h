// Rates a task with a linear head over a sentence encoder and some cues (training/route).
#pragma once

#include <string_view>

#include "base/deadline.h"
#include "judge/checks.h"
#include "model/encoder.h"
#include "route/assessment.h"
#include "route/task.h"

namespace discern::route {

inline constexpr std::string_view kEncoderModel = "all-MiniLM-L6-v2";

// The confidence is 0 for a task that it cannot read: one that is empty, is not in English, or
// refers to a conversation that was not given.
Result<Assessment> AssessEmbedded(const model::Encoder& encoder, const judge::CheckTable& checks,
                                  const Task& task, const Deadline& deadline);

}  // namespace discern::route
