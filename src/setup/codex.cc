#include <toml++/toml.h>

#include <array>

#include "base/strings.h"
#include "setup/hook_entries.h"
#include "setup/hosts.h"

namespace discern::setup {
namespace {

constexpr std::string_view kId = "codex";
constexpr std::array<std::string_view, 5> kEvents = {"PreToolUse", "PermissionRequest",
                                                     "PostToolUse", "UserPromptSubmit", "Stop"};

// Codex passes a server only the variables that are named.
constexpr std::string_view kVariables =
    "DISCERN_HOME DISCERN_CONFIG XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME HF_HOME "
    "HF_HUB_CACHE "
    "HTTPS_PROXY NO_PROXY SSL_CERT_FILE LANGSEARCH_API_KEY BRAVE_API_KEY TAVILY_API_KEY "
    "EXA_API_KEY "
    "TYPESAFE_API_KEY OPENCODE_API_KEY OPENROUTER_API_KEY AI_GATEWAY_API_KEY JEV_API_KEY JEV_MODEL "
    "JEV_ENDPOINT";

Path HooksFile() { return XdgFolder("CODEX_HOME", ".codex") / "hooks.json"; }
Path ConfigFile() { return XdgFolder("CODEX_HOME", ".codex") / "config.toml"; }

Result<toml::table> ParseToml(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return Fail(ErrorCode::kInvalid, "invalid TOML at line {}: {}", error.source().begin.line,
                error.description());
  }
}

// Takes out the lines of our server's table and of those under it, and the blank line before each.
Status RemoveServer(std::string& text) {
  DISCERN_ASSIGN(const toml::table config, ParseToml(text));
  const toml::table* server = config["mcp_servers"]["discern"].as_table();
  if (server == nullptr) return {};
  if (server->is_inline())
    return Fail(ErrorCode::kInvalid, "remove the inline table mcp_servers.discern by hand");

  const std::vector<std::string_view> lines = Split(text, '\n');
  std::vector<bool> gone(lines.size());
  for (std::vector<const toml::node*> nodes = {server}; !nodes.empty();) {
    const toml::node* node = nodes.back();
    nodes.pop_back();
    const size_t first = node->source().begin.line - 1;
    const toml::table* table = node->as_table();
    const bool has_header = table != nullptr && !table->is_inline();
    std::fill(gone.begin() + first,
              gone.begin() + (has_header ? first + 1 : node->source().end.line), true);
    if (!has_header) continue;
    if (first > 0 && Trim(lines[first - 1]).empty()) gone[first - 1] = true;
    for (const auto& [key, member] : *table) nodes.push_back(&member);
  }
  std::vector<std::string> kept;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!gone[i]) kept.emplace_back(lines[i]);
  }
  text = Join(kept, "\n");
  DISCERN_TRY(ParseToml(text));
  return {};
}

Status AddServer(std::string& text, const Path& program) {
  DISCERN_ASSIGN(const toml::table config, ParseToml(text));
  if (config["mcp_servers"]["discern"]["command"] == program.native()) return {};
  DISCERN_TRY(RemoveServer(text));
  // A JSON string is also a TOML one.
  const std::string table = fmt::format(
      "{}{}[mcp_servers.discern]\ncommand = {}\nargs = [\"mcp\"]\nenv_vars = [\"{}\"]\n",
      text.empty() || text.ends_with('\n') ? "" : "\n", text.empty() ? "" : "\n",
      ToJson(Json(program.native())), ReplaceAll(kVariables, " ", "\", \""));
  text += text.contains("\r\n") ? ReplaceAll(table, "\n", "\r\n") : table;
  DISCERN_TRY(ParseToml(text));
  return {};
}

Status Install(Plan& plan, const Path& program) {
  DISCERN_TRY(plan.EditJson(
      HooksFile(), [&](JsoncText& json) { return AddHooks(json, kId, kEvents, program); }));
  plan.notes.emplace_back(
      "Open /hooks in Codex and trust the new hooks; until then it skips them.");
  return plan.EditText(ConfigFile(), [&](std::string& text) { return AddServer(text, program); });
}

Status Uninstall(Plan& plan) {
  DISCERN_TRY(plan.EditJson(HooksFile(), [](JsoncText& json) {
    RemoveHooks(json, kId);
    return Status();
  }));
  return plan.EditText(ConfigFile(), RemoveServer);
}

}  // namespace

const Host kCodex = {kId, Install, Uninstall, [] { return HookPrograms(HooksFile(), kId); }};

}  // namespace discern::setup
