#pragma once

#include "cli/verb.h"

namespace discern::cli {

struct CommandLine {
  const Verb* verb = nullptr;  // null when help or the version was asked for, and has been shown
  JsonObject args;
  JsonObject settings;  // the configuration that flags override
  bool json = false;
  bool trace = false;
};

Result<CommandLine> ParseCommandLine(int argc, const char* const* argv);

}  // namespace discern::cli
