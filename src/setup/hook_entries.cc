#include "setup/hook_entries.h"

#include <optional>

#include "base/strings.h"

namespace discern::setup {
namespace {

constexpr std::string_view kQuotedQuote = R"('\'')";

// The program, if `group` is one that setup wrote. A group that the user added to is theirs.
std::optional<Path> ProgramOf(const Json& group, std::string_view host) {
  if (!group.is_object()) return std::nullopt;
  const JsonArray& handlers = GetArray(group.get_object(), "hooks");
  if (handlers.size() != 1 || !handlers[0].is_object()) return std::nullopt;
  std::string_view command = GetString(handlers[0].get_object(), "command").value_or("");
  const std::string ending = fmt::format("' hook {}", host);
  if (!command.starts_with('\'') || !command.substr(1).ends_with(ending)) return std::nullopt;
  command.remove_suffix(ending.size());
  const Path program = ReplaceAll(command.substr(1), kQuotedQuote, "'");
  return program.filename().native().contains("discern") ? std::optional(program) : std::nullopt;
}

JsonObject HooksOf(const JsoncText& json) {
  const Json hooks = json.Get({"hooks"});
  return hooks.is_object() ? hooks.get_object() : JsonObject();
}

// Returns whether a group that runs `wanted` remains.
bool RemoveGroupsExcept(JsoncText& json, std::string_view host, std::string_view event,
                        const Path& wanted) {
  const JsonArray groups = GetArray(HooksOf(json), event);
  bool found = false;
  for (size_t i = groups.size(); i-- > 0;) {
    const auto program = ProgramOf(groups[i], host);
    found = found || program == wanted;
    if (program && program != wanted) json.RemoveItem({"hooks", event}, i);
  }
  return found;
}

}  // namespace

Status AddHooks(JsoncText& json, std::string_view host, std::span<const std::string_view> events,
                const Path& program) {
  constexpr int kTimeoutSeconds = 30;  // longer than the hook's own deadline
  const std::string command =
      fmt::format("'{}' hook {}", ReplaceAll(program.native(), "'", kQuotedQuote), host);
  const JsonObject handler{{"type", "command"}, {"command", command}, {"timeout", kTimeoutSeconds}};
  for (const std::string_view event : events) {
    if (RemoveGroupsExcept(json, host, event, program)) continue;
    DISCERN_TRY(json.Append({"hooks", event}, JsonObject{{"hooks", JsonArray(1, handler)}}));
  }
  return {};
}

void RemoveHooks(JsoncText& json, std::string_view host) {
  for (const JsonObject hooks = HooksOf(json); const auto& [event, groups] : hooks) {
    RemoveGroupsExcept(json, host, event, {});
    if (json.Get({"hooks", event}) == groups) continue;
    json.RemoveIfEmpty({"hooks", event});
    json.RemoveIfEmpty({"hooks"});
  }
}

Result<std::vector<Path>> HookPrograms(const Path& file, std::string_view host) {
  std::vector<Path> programs;
  DISCERN_TRY(Plan().EditJson(file, [&](JsoncText& json) -> Status {
    for (const JsonObject hooks = HooksOf(json); const auto& event : hooks) {
      for (const Json& group : GetArray(hooks, event.key())) {
        if (auto program = ProgramOf(group, host)) programs.push_back(*std::move(program));
      }
    }
    return {};
  }));
  return programs;
}

}  // namespace discern::setup
