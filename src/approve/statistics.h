#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/json.h"

namespace discern::approve {

// One row of the audit log: a decision of ours, or the user's answer to a prompt.
struct Record {
  std::string action;
  std::string resource;
  std::string outcome;  // "allow", "ask" or "deny"; for an answer, "accepted" or "rejected".
  std::string rule;
  std::optional<double> confidence;  // The judge's, that the request is fit to run.
  double milliseconds = 0;
  std::int64_t tokens = 0;
};

// Totals, the busiest kinds of request, and the bar that the user's own answers suggest; with
// all of that as `text`.
[[nodiscard]] JsonObject Summarize(std::span<const Record> records);

}  // namespace discern::approve
