#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "secrets/scrubbed.h"

namespace discern::engine {

// Counters of what was really done for agents, per project, kept for `status`. Counting touches
// only memory; the store follows within a second.

// Characters that a tool would have handed the model without discern, and that it did hand over.
inline constexpr std::string_view kCharsBefore = "chars.before";
inline constexpr std::string_view kCharsAfter = "chars.after";
// Characters fetched back with `recall` or by paging.
inline constexpr std::string_view kCharsRecalled = "chars.recalled";
// Input tokens billed by a hosted judge.
inline constexpr std::string_view kJudgeTokens = "judge.tokens";
// Results that were screened: of discern's own web tools, and of the host's other tools.
inline constexpr std::string_view kWebResultsScreened = "screened.web";
inline constexpr std::string_view kToolResultsScreened = "screened.tools";
// Audited events are counted under this, followed by their kind and decision.
inline constexpr std::string_view kEventPrefix = "event.";

struct Count {
  int64_t total = 0;
  int64_t last_ms = 0;
};
using Counts = std::map<std::string, Count, std::less<>>;

// Does nothing unless a host is calling.
void CountActivity(const Call& call, std::string_view counter, int64_t amount = 1);
// For front ends: counts an operation that succeeded, under "served.NAME".
void NoteServed(const Call& call, std::string_view operation);

// The project's counters, from every process.
Result<Counts> ReadActivity(const Call& call);
// For a process that ends without destroying its engine.
void FlushActivity(Engine& engine);

// What a project's rows are stored under.
secrets::Scrubbed ProjectKey(const Path& root);

// Whether the call comes from an agent's host, rather than from the user's own hands.
inline bool IsFromHost(const Call& call) { return (call.via & (kRpc | kMcp | kHook)) != 0; }

}  // namespace discern::engine
