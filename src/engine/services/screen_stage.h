#pragma once

#include "engine/call.h"
#include "pipeline/hosted_gate.h"
#include "pipeline/working_set.h"

namespace discern::engine {

// Fills in Item::screened: the kept text, and the title, URL and section names shown with it. With
// screening off they pass as they are, and no stage is recorded. A hosted judge is not asked again
// about what `review` has cleared.
Status ScreenStage(Call& call, pipeline::WorkingSet& set, bool named_by_user,
                   const pipeline::HostedReview& review = {});

}  // namespace discern::engine
