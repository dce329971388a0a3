#pragma once

#include <string_view>

#include "base/deadline.h"
#include "base/result.h"
#include "extract/dom.h"

namespace discern::extract {

// Parses UTF-8 HTML, however malformed. Elements deeper than Dom::kMaxDepth are attached at that
// depth. Fails with kTooLarge when the nesting or the number of nodes is past any real page's.
Result<Dom> ParseHtml(std::string_view html, const Deadline& deadline);

}  // namespace discern::extract
