#pragma once

#include <vector>

#include "pipeline/working_set.h"
#include "secrets/scrubber.h"

namespace discern::pipeline {

// Neighbouring passages that share one question.
struct Excerpt {
  std::vector<size_t> passages;
  std::string text;  // masked
};

// What a hosted judge is shown of one result in one request.
struct Exhibit {
  std::vector<Excerpt> excerpts;
  std::string other_headings;  // masked; those of the page that no excerpt has, if they are few
};

// The passages of `item` marked in `shortlisted`, in as many exhibits as they need. Secrets are
// found in the whole page before it is cut, so none leaves in halves.
std::vector<Exhibit> ExhibitsOf(const Item& item, const std::vector<bool>& shortlisted,
                                const secrets::Scrubber& scrubber);

}  // namespace discern::pipeline
