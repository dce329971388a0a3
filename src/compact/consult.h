#pragma once

#include <functional>
#include <vector>

#include "compact/compact.h"
#include "judge/checks.h"
#include "judge/judge.h"

namespace discern::compact {

struct Consultation {
  judge::Judge& judge;
  const judge::CheckTable& checks;
  std::function<std::string(std::string_view)> mask;  // Sees each text before it is shortened.
  size_t calls_per_request = 0;
  std::optional<double> keep_threshold;
};

// A hosted judge's weight for each message, from what it says of the results that `cuts` would
// shorten. One missing answer fails the whole.
Result<std::vector<float>> Consult(const Consultation& consultation, transcript::Messages messages,
                                   std::span<const Cut> cuts, const Deadline& deadline);

}  // namespace discern::compact
