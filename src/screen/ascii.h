#pragma once

#include <string_view>

#include "base/strings.h"

namespace discern::screen {

constexpr bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

constexpr bool IsOneOf(char c, std::string_view set) {
  for (const char member : set) {  // NOLINT(readability-use-anyofallof): unrolls; find() does not.
    if (member == c) return true;
  }
  return false;
}

}  // namespace discern::screen
