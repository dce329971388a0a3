#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "transcript/message.h"

// Shortens old tool results to the whole lines that matter. Nothing else is ever changed.
namespace discern::compact {

struct Limits {
  // For all tool output, markers included. It outranks every protection.
  std::optional<size_t> budget;
  // Without a budget: for the results that no rule protects, on top of their markers.
  size_t keep_chars = 0;
  size_t recent_messages = 0;
};

struct Cut {
  size_t message = 0;
  std::string kept;      // Whole lines and gaps, each with its line break.
  size_t lines_cut = 0;  // Counting those of earlier rounds.
  bool marked = true;    // False if the budget has no room even for the marker.

  [[nodiscard]] std::string Text(const transcript::Message& call, std::string_view id) const;
};

// The results to shorten, in order; none if the output fits. `weights`, if any, has a factor for
// the rank of each message.
std::vector<Cut> PlanCuts(transcript::Messages messages, const Limits& limits,
                          std::span<const float> weights = {});

}  // namespace discern::compact
