#pragma once

#include <string>
#include <string_view>

#include "transcript/message.h"

// The last line of a shortened result: "[…] 42 lines cut, exit 1, recall 0123456789ab".
namespace discern::compact {

inline constexpr std::string_view kGap = "[…]";
inline constexpr size_t kIdLength = 12;

std::string Marker(const transcript::Message& call, size_t lines_cut, std::string_view id);

// A result taken apart. One that was never shortened is all body.
struct Marked {
  std::string_view body;
  size_t lines_cut = 0;
  std::string_view id;
};

Marked ReadMarker(std::string_view text);

}  // namespace discern::compact
