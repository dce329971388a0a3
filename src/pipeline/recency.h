#pragma once

#include <cstdint>

#include "pipeline/working_set.h"

namespace discern::pipeline {

// Comes between scoring and Gate. Gives the reason "stale" to relevant results older than
// `max_age_days`; never to undated ones. When no other relevant result is left, the newest
// `fallback_results` stay, labelled. If the judge was asked `timely` and said no, nothing is stale.
void RejectStale(WorkingSet& set, int64_t max_age_days, double min_relevance,
                 size_t fallback_results);

}  // namespace discern::pipeline
