#pragma once

#include "pipeline/working_set.h"

namespace discern::pipeline {

struct DedupeOptions {
  // The share of the smaller text's five-word runs that the other must hold too.
  double min_containment = 0.8;
};

// Drops copies, by canonical URL or by content. The fullest copy stays, in the place of the first.
// Near-copies both stay when they are for different versions, give different figures, or when only
// the lesser has a word of the query.
void Dedupe(WorkingSet& set, const DedupeOptions& options);

}  // namespace discern::pipeline
