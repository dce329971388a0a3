#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "transcript/message.h"

namespace discern::transcript {

enum class Deed : std::uint8_t {
  kEdits,    // A file of the workspace.
  kDeletes,  // The same.
  kTests,
  kBuilds,
  kLints,
  kRuns,  // A script or a tool that could do any of these.
  kStashes,
  kUnstashes,
};

struct Step {
  Deed deed = Deed::kRuns;
  std::string subject;  // A path from the workspace, or a command.
};

// What a tool call did, in order. `workspace` is absolute. Nothing is run.
std::vector<Step> StepsOf(const Message& call, const std::string& workspace);

// Whether a test runner's or a compiler's output tells of failure, which a pipe can hide from the
// exit status.
bool ReportsFailure(std::string_view output);

}  // namespace discern::transcript
