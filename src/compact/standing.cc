#include "compact/standing.h"

#include <string>
#include <unordered_set>

namespace discern::compact {
namespace {

using transcript::Message;
using transcript::ToolKind;

constexpr size_t kFilesInHand = 3;

bool LoadsInstructions(const Message& call) {
  if (call.kind != ToolKind::kRead) return call.kind == ToolKind::kSkill;
  const std::string_view file = call.File();
  return file.ends_with("SKILL.md") || file.ends_with("AGENTS.md") || file.ends_with("CLAUDE.md");
}

// A command's description and timeout may change from run to run.
std::string KeyOf(const Message& call) {
  return fmt::format("{}\n{}", call.tool,
                     call.kind == ToolKind::kCommand ? call.Command() : call.InputText());
}

}  // namespace

std::vector<Standing> StandingsOf(transcript::Messages messages, size_t recent) {
  std::unordered_set<std::string_view> in_hand;
  for (size_t i = messages.size(); i-- > 0 && in_hand.size() < kFilesInHand;) {
    if (messages[i].kind == ToolKind::kEdit) in_hand.insert(messages[i].File());
  }
  in_hand.erase("");

  std::vector standings(messages.size(), Standing::kOrdinary);
  std::unordered_set<std::string> later_calls;
  std::unordered_set<std::string_view> later_outputs;
  bool error_seen = false;
  for (size_t i = messages.size(); i-- > 0;) {
    const Message& call = messages[i];
    if (call.role != transcript::Role::kTool) continue;
    const bool is_recent = messages.size() - i <= recent;
    const bool repeated = !later_outputs.insert(call.text).second;
    // A read that failed replaces nothing.
    const bool replaces = call.kind == ToolKind::kCommand || !call.Failed();
    const bool redone = call.input != nullptr && (replaces ? !later_calls.insert(KeyOf(call)).second
                                                           : later_calls.contains(KeyOf(call)));
    if (redone || repeated) {
      standings[i] = Standing::kSuperseded;
    } else if (LoadsInstructions(call) && !call.Failed()) {
      standings[i] = Standing::kInstructions;
    } else if (call.Failed() && !error_seen) {
      standings[i] = Standing::kOpenError;
      error_seen = true;
    } else if (call.kind == ToolKind::kRead && !call.Failed() && in_hand.erase(call.File()) > 0) {
      standings[i] = Standing::kFileInHand;
    } else if (is_recent) {
      standings[i] = Standing::kRecent;
    }
  }
  return standings;
}

}  // namespace discern::compact
