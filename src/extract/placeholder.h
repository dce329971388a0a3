#pragma once

#include <string_view>

#include "extract/document.h"
#include "extract/page.h"

namespace discern::extract {

// kContent, unless the page is blank, a bot check or a script shell.
Outcome RecognizePlaceholder(const Page& page, std::string_view title);

// One line that names the cause, for those three outcomes.
std::string_view DescribePlaceholder(Outcome outcome);

}  // namespace discern::extract
