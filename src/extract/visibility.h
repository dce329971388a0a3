#pragma once

#include <cstdint>
#include <vector>

#include "extract/dom.h"
#include "extract/hints.h"

namespace discern::extract {

enum class Visibility : std::uint8_t {
  kShown,
  kFolded,  // one click away: a tab or an accordion panel
  kHidden,
};

// The visibility of every node, inherited from its ancestors. `hints` has an entry for each node.
// External style sheets are not fetched, so the class names of common frameworks stand in for them.
std::vector<Visibility> FindVisibility(const Dom& dom, const std::vector<Hints>& hints);

}  // namespace discern::extract
