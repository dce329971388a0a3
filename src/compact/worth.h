#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "transcript/message.h"

// How likely an agent is to need each line of its tool output again.
namespace discern::compact {

// Something that a line tells, and that is worth keeping once: its own text, a path, a name.
struct Fact {
  uint32_t id = 0;
  float worth = 0;
};

struct Line {
  std::string_view text;
  uint32_t message = 0;
  uint32_t first_fact = 0;
  uint32_t fact_count = 0;
};

struct Appraisal {
  std::vector<Line> lines;  // In order.
  std::vector<Fact> facts;
  size_t distinct_facts = 0;

  [[nodiscard]] std::span<const Fact> FactsOf(const Line& line) const {
    return std::span(facts).subspan(line.first_fact, line.fact_count);
  }
};

Appraisal Appraise(transcript::Messages messages);

}  // namespace discern::compact
