#pragma once

#include <string>
#include <string_view>

#include "extract/page.h"

namespace discern::extract {

// The lines of a listing as a reader would copy them: indentation intact, no buttons or gutters.
std::string ListingText(const Page& page, NodeId listing);

// The language that a highlighter's markup names, or nothing.
std::string ListingLanguage(const Dom& dom, NodeId listing);

// `code` between enough backticks that none of its own can end it.
std::string Fenced(std::string_view code, std::string_view language);
std::string InlineCode(std::string_view code);

}  // namespace discern::extract
