#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/dates.h"
#include "base/result.h"

namespace discern::search {

// A filter on the day of publication.
struct Freshness {
  // "noLimit", "oneDay", "oneWeek", "oneMonth", "oneYear", "YYYY-MM-DD" or
  // "YYYY-MM-DD..YYYY-MM-DD".
  std::string filter = "noLimit";
  Day first = Day::min();
  Day last = Day::max();
  std::string note;  // for the reply, when a part of what was asked for was set aside

  // Undated is not old.
  [[nodiscard]] bool Admits(std::optional<Day> published) const {
    return !published || (first <= *published && *published <= last);
  }
};

// Reads a filter as models and people write it: in any case, "one week" for "oneWeek". Given both a
// period and dates, the dates win.
Result<Freshness> ParseFreshness(std::string_view text, Day today);

}  // namespace discern::search
