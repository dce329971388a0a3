#pragma once

#include <vector>

#include "extract/metadata.h"
#include "extract/page.h"

namespace discern::extract {

// For each of the page's blocks, whether it is main content. At least one is, if there are any.
std::vector<bool> SelectContent(const Page& page, const Metadata& metadata);

}  // namespace discern::extract
