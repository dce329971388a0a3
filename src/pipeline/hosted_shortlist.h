#pragma once

#include <optional>
#include <vector>

#include "pipeline/working_set.h"

namespace discern::pipeline {

// A result that a hosted judge is to read, and which of its passages.
struct Shortlisted {
  size_t position = 0;  // in WorkingSet::items
  std::vector<bool> passages;
};

struct ShortlistOptions {
  size_t results = 4;
  std::optional<size_t> budget;  // of the reply
  bool everything = false;       // for an input that passes whole
};

// The most promising of the ranked items at `positions`, which must be best first. Those that were
// considered are taken out of `positions`, so that another call gives the next best.
std::vector<Shortlisted> Shortlist(const WorkingSet& set, std::vector<size_t>& positions,
                                   const ShortlistOptions& options);

}  // namespace discern::pipeline
