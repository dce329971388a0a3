#pragma once

#include <string>
#include <string_view>

namespace discern::text {

// The version that a documentation URL's path names: "3.2" for "/en/v3.2/retry". Else empty.
std::string VersionInUrl(std::string_view url);

// Whether the question names that version, or a wider or narrower one: "3" and "3.2.1" name "3.2".
bool NamesVersion(std::string_view question, std::string_view version);

}  // namespace discern::text
