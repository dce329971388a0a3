#pragma once

#include <string>
#include <string_view>

namespace discern::extract {

// `reference` resolved against `base`, and safe between Markdown's parentheses. It stays relative
// when `base` is no web address. Empty for what leads nowhere: a script, data, or a place on the
// same page.
std::string AbsoluteUrl(std::string_view reference, const std::string& base);

}  // namespace discern::extract
