#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "judge/checks.h"
#include "judge/judge.h"
#include "screen/screen.h"

namespace discern::screen {

struct HostedOpinion {
  std::vector<Finding> findings;
  double junk = 0;
  double secret = 0;
  std::optional<Error> failure;  // Why part of the text, or all, went unasked.
};

// Asks about one source alone, so that a hostile page cannot sway the verdict on another. The text
// goes out in pieces, so mask its secrets first. A suspect piece is asked about again, passage by
// passage.
HostedOpinion AskHosted(judge::Judge& judge, const judge::CheckTable& checks, std::string_view text,
                        std::string_view task, const Deadline& deadline);

}  // namespace discern::screen
