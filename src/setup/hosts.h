#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "setup/change.h"

namespace discern::setup {

// An agent that discern can be installed in. Planning twice over gives no further change.
struct Host {
  std::string_view id;
  // `program` is the engine's absolute path.
  Status (*install)(Plan& plan, const Path& program);
  Status (*uninstall)(Plan& plan);
  // The files that the host's entries for discern point to; none when it has no such entries.
  Result<std::vector<Path>> (*references)();
};

extern const Host kOpenCode;
extern const Host kClaudeCode;
extern const Host kCodex;

std::span<const Host* const> Hosts();
Result<const Host*> FindHost(std::string_view id);

// For `status`: "set up", "not set up", or what is broken and how to mend it.
std::string Diagnose(const Host& host);

// The absolute path of the running program.
Result<Path> OwnProgram();

}  // namespace discern::setup
