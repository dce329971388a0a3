#pragma once

#include <span>
#include <string>
#include <string_view>

namespace discern::screen {

// Whether a URL, path or tool name fits one of the user's globs. A glob with no slash also stands
// for a host. A `*` in a host never reaches into the path, where anyone could spell that host.
bool IsExempt(std::string_view source, std::span<const std::string> globs);

}  // namespace discern::screen
