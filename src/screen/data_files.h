#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/embedded.h"

namespace discern::screen {

std::span<const EmbeddedFile> DataFiles();

// rules.json or a file of weights/, as compiled in.
inline std::string_view DataFile(std::string_view name) {
  return std::ranges::find(DataFiles(), name, &EmbeddedFile::name)->bytes;
}

}  // namespace discern::screen
