#pragma once

#include <string>

#include "extract/dom.h"

namespace discern::extract {

// MathML, a MathJax script, or a picture of a formula with its TeX as the alternative text.
bool IsMath(const Dom& dom, NodeId node);

// For a node that IsMath: whether it stands on a line of its own, and its TeX on one line.
bool IsDisplayMath(const Dom& dom, NodeId node);
std::string TexOf(const Dom& dom, NodeId node);

}  // namespace discern::extract
