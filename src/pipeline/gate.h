#pragma once

#include <optional>

#include "judge/checks.h"
#include "pipeline/working_set.h"

namespace discern::pipeline {

// Cuts each item into passages and scores them with the embedded judge. `missing_models` says why
// `models` is empty, when it is.
Status Rank(WorkingSet& set, const judge::RelevanceModels& models, std::string_view missing_models,
            const judge::CheckTable& checks, const Deadline& deadline);

struct GateOptions {
  size_t max_results = 8;
  std::optional<double> min_relevance;  // unset: the judge's own threshold
  size_t fallback_results = 1;          // kept, and labelled, when no result is relevant
};

// Orders ranked items, and drops those that are off topic or past the cap. An item that could not
// be judged is never called off topic.
void Gate(WorkingSet& set, const GateOptions& options);

}  // namespace discern::pipeline
