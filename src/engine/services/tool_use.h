#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/call.h"
#include "shell/effects.h"

namespace discern::engine {

// What a host's tool does with its input, as far as a secret in that input is concerned.
enum class ToolKind : std::uint8_t {
  kReadsFiles,
  kWritesFile,
  kPatches,
  kRunsCommand,
  kFetches,
  kNeedsNoSecret,  // It talks to a model, the user or a search provider.
  kOther,
};

// By the names that OpenCode, Claude Code and Codex use, in any case.
ToolKind KindOfTool(std::string_view tool);

struct ToolUse {
  std::string tool;
  JsonObject input;
  Path cwd;  // Absolute.

  // From a request's `tool`, `input` and `cwd`; a `workdir` in the input counts too.
  static ToolUse From(const Call& call, const JsonObject& request);

  [[nodiscard]] ToolKind kind() const { return KindOfTool(tool); }
  // Absolute, with links resolved.
  [[nodiscard]] Path Resolve(std::string_view path) const;
  [[nodiscard]] shell::Analysis AnalyzeCommand(const Call& call) const;
  // The files that it is seen to read, or for a file tool to write.
  [[nodiscard]] std::vector<Path> FilesTouched(const Call& call) const;
  // For a file tool or a patch: the file that gets what follows `lead` in a string of the input.
  [[nodiscard]] Path FileWrittenAfter(std::string_view lead) const;
};

// Where a tool would take a piece of its input.
struct Destinations {
  std::set<Path> files;
  std::set<std::string> hosts;
  // A receiver that is neither, in words for the user ("the tool x"); and what a yes is tied to.
  std::string other;
  std::string other_key;
};

// For the piece `word` of the input. Only a patch takes different pieces to different places.
Destinations DestinationsOf(const Call& call, const ToolUse& use, std::string_view word);

}  // namespace discern::engine
