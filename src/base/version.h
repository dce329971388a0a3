#pragma once

#include <string_view>

namespace discern {

std::string_view Version();

}  // namespace discern
