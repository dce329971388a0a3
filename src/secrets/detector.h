#pragma once

#include <string_view>
#include <vector>

#include "secrets/finding.h"

namespace discern::secrets {

// The secrets that the built-in rules recognise, in no order and perhaps overlapping.
//
// One pass looks up every three bytes in a small table of anchors (vendors' prefixes, words such as
// "token"), and a rule runs only where its anchor stands. A vendor's pattern is compiled when first
// needed: compiling them all would take longer than a hook may run.
std::vector<Finding> DetectSecrets(std::string_view text);

// Sorts findings and joins those that overlap. The more specific rule names the result.
void MergeOverlaps(std::vector<Finding>& findings);

}  // namespace discern::secrets
