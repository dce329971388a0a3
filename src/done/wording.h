#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "transcript/steps.h"

namespace discern::done {

struct Claim {
  // kTests, kBuilds or kLints; kRuns for success in general.
  transcript::Deed about = transcript::Deed::kRuns;
  std::string sentence;
  bool implied = false;  // It cites the tests without saying outright that they pass.
};

// What an agent's last message says. The patterns are English.
struct Wording {
  bool asks = false;            // It ends on a question.
  bool waits = false;           // It is blocked, or hands the next move to the user.
  bool admits_failure = false;  // It owns up to a failing run.
  bool admits_untested = false;
  std::optional<std::string> next_step;  // The sentence that leaves work to do.
  std::vector<Claim> claims;
};

Wording ReadWording(std::string_view message);

}  // namespace discern::done
