#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.h"

namespace discern::server {

// Fails with kTooLarge as soon as the output passes `limit` bytes, and with kInvalid for damage.
Result<std::string> DecompressZstd(std::string_view packed, size_t limit);

}  // namespace discern::server
