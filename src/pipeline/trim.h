#pragma once

#include <optional>

#include "pipeline/working_set.h"

namespace discern::pipeline {

struct TrimOptions {
  // The most code points of all kept text, markers included. It is spent on the best passages.
  // Without one, the relevant passages are kept, up to about a quarter of what was found.
  std::optional<size_t> budget;
  std::optional<double> min_passage;  // unset: the judge's own threshold
};

// Chooses the passages of ranked items to keep. A passage whose rank is minus infinity never is.
// Items that could not be judged share a part of the budget. Choosing again starts afresh, so an
// item left with nothing stays in the set until DropEmptied.
void Trim(WorkingSet& set, const TrimOptions& options);
void DropEmptied(WorkingSet& set);

}  // namespace discern::pipeline
