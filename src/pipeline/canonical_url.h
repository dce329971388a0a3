#pragma once

#include <string>
#include <string_view>

namespace discern::pipeline {

// Equal for two spellings of one page: without scheme, "www.", fragment, tracking parameters or a
// print or AMP suffix. Case in the path, ports and unknown parameters can tell pages apart, so they
// stay. Empty for text that is no URL.
std::string CanonicalUrl(std::string_view url);

}  // namespace discern::pipeline
