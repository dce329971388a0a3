#include "compact/marker.h"

#include <re2/re2.h>

#include "base/strings.h"

namespace discern::compact {

std::string Marker(const transcript::Message& call, size_t lines_cut, std::string_view id) {
  std::string outcome = call.error ? "failed, " : "";
  if (call.exit) outcome = fmt::format("exit {}, ", *call.exit);
  return fmt::format("{} {} cut, {}recall {}", kGap, Plural(lines_cut, "line"), outcome, id);
}

Marked ReadMarker(std::string_view text) {
  static const RE2 kMarker(R"(\[…\] (\d{1,9}) lines? cut, (?:[\w -]+, )?recall [0-9a-f]{12})");
  const size_t start = text.rfind('\n') + 1;
  size_t lines_cut = 0;
  if (!RE2::FullMatch(text.substr(start), kMarker, &lines_cut)) return {.body = text};
  return {text.substr(0, start), lines_cut, text.substr(text.size() - kIdLength)};
}

}  // namespace discern::compact
