#include <array>

#include "setup/hook_entries.h"
#include "setup/hosts.h"

namespace discern::setup {
namespace {

constexpr std::string_view kId = "claude-code";
constexpr std::array<std::string_view, 6> kEvents = {"PreToolUse",       "PermissionRequest",
                                                     "PostToolUse",      "PostToolUseFailure",
                                                     "UserPromptSubmit", "Stop"};

Path SettingsFile() { return XdgFolder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"; }
Path ServersFile() { return XdgFolder("CLAUDE_CONFIG_DIR", "") / ".claude.json"; }

Status Install(Plan& plan, const Path& program) {
  DISCERN_TRY(plan.EditJson(
      SettingsFile(), [&](JsoncText& json) { return AddHooks(json, kId, kEvents, program); }));
  plan.notes.emplace_back("Restart Claude Code to load the hooks and tools.");
  return plan.EditJson(ServersFile(), [&](JsoncText& json) {
    if (!json.Get({"mcpServers", "discern"}).is_null()) {
      return json.Set({"mcpServers", "discern", "command"}, Json(program.native()));
    }
    return json.Set({"mcpServers", "discern"}, JsonObject{{"type", "stdio"},
                                                          {"command", program.native()},
                                                          {"args", ToJsonArray({"mcp"})}});
  });
}

Status Uninstall(Plan& plan) {
  DISCERN_TRY(plan.EditJson(SettingsFile(), [](JsoncText& json) {
    RemoveHooks(json, kId);
    return Status();
  }));
  return plan.EditJson(ServersFile(), [](JsoncText& json) {
    if (json.Get({"mcpServers", "discern"}).is_null()) return Status();
    json.Remove({"mcpServers", "discern"});
    json.RemoveIfEmpty({"mcpServers"});
    return Status();
  });
}

}  // namespace

const Host kClaudeCode = {kId, Install, Uninstall,
                          [] { return HookPrograms(SettingsFile(), kId); }};

}  // namespace discern::setup
