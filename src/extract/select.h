#pragma once

#include <span>
#include <vector>

#include "extract/metadata.h"
#include "extract/page.h"
#include "extract/signals.h"

namespace discern::extract {

// For each of the page's blocks, whether it is main content. At least one is, if there are any.
std::vector<bool> SelectContent(const Page& page, const Metadata& metadata);

// The same, from each block's probability of being content. The likeliest blocks are taken, and
// then rules make the text whole: a model that is right on average must not leave holes in it.
std::vector<bool> SelectByScores(const Page& page, const Signals& signals,
                                 std::span<const float> scores);

}  // namespace discern::extract
