#include <algorithm>

#include "setup/hosts.h"
#include "setup/old_plugins.h"

namespace discern::setup {
namespace {

constexpr std::string_view kReplacedLabel = "(replaced by discern)";

Path ConfigFile() {
  if (const auto named = Env("OPENCODE_CONFIG")) return ExpandHome(*named);
  const Path folder = XdgFolder("XDG_CONFIG_HOME", ".config") / "opencode";
  std::error_code ignored;
  const bool plain = std::filesystem::exists(folder / "opencode.json", ignored) &&
                     !std::filesystem::exists(folder / "opencode.jsonc", ignored);
  return folder / (plain ? "opencode.json" : "opencode.jsonc");
}

// Beside an installed program, or around one in a checkout's build folder.
Result<Path> PluginFolder(const Path& program) {
  const Path prefix = program.parent_path().parent_path();
  for (const Path& folder : {prefix / "share/discern/opencode", prefix}) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / "plugin/index.ts", ignored)) return folder;
  }
  return Fail(ErrorCode::kNotFound,
              "the OpenCode plugin is not in {}/share/discern; run `./dev install`",
              prefix.native());
}

struct Entry {
  std::string package;
  JsonObject options;

  [[nodiscard]] bool IsOurs() const {
    const Path engine = GetString(options, "engine").value_or("");
    return package.contains("opencode-discern") || package.ends_with("/discern/opencode") ||
           engine.filename() == "discern";
  }
};

std::vector<Entry> EntriesOf(const JsoncText& json) {
  std::vector<Entry> entries;
  const Json plugins = json.Get({"plugins"});
  for (const Json& plugin : plugins.is_array() ? plugins.get_array() : JsonArray()) {
    const JsonObject entry =
        plugin.is_object() ? plugin.get_object() : JsonObject{{"package", plugin}};
    entries.push_back(
        {std::string(GetString(entry, "package").value_or("")), GetObject(entry, "options")});
  }
  return entries;
}

Status AddPlugin(JsoncText& json, const Path& folder, const Path& program,
                 std::vector<std::string>& notes) {
  const std::vector<Entry> entries = EntriesOf(json);
  const auto ours = std::ranges::find_if(entries, &Entry::IsOurs);
  JsonObject options = ours == entries.end() ? JsonObject() : ours->options;
  options["engine"] = program.native();
  std::vector<size_t> replaced;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (ConvertOldPlugin(entries[i].package, entries[i].options, options, notes))
      replaced.push_back(i);
  }
  if (replaced.empty() && ours != entries.end() && ours->package == folder.native() &&
      ours->options == options)
    return {};

  DISCERN_TRY(
      json.Append({"plugins"}, JsonObject{{"package", folder.native()}, {"options", options}}));
  for (size_t i = entries.size(); i-- > 0;) {
    if (std::ranges::count(replaced, i) > 0) json.CommentOutItem({"plugins"}, i, kReplacedLabel);
    if (entries.begin() + i == ours) json.RemoveItem({"plugins"}, i);
  }
  return {};
}

Status Install(Plan& plan, const Path& program) {
  DISCERN_ASSIGN(const Path folder, PluginFolder(program));
  DISCERN_TRY(plan.EditJson(
      ConfigFile(), [&](JsoncText& json) { return AddPlugin(json, folder, program, plan.notes); }));
  plan.notes.emplace_back("Restart OpenCode (`opencode service restart`), then try /discern.");
  return {};
}

Status Uninstall(Plan& plan) {
  return plan.EditJson(ConfigFile(), [](JsoncText& json) -> Status {
    DISCERN_TRY(json.Uncomment(kReplacedLabel));
    const std::vector<Entry> entries = EntriesOf(json);
    for (size_t i = entries.size(); i-- > 0;) {
      if (!entries[i].IsOurs()) continue;
      json.RemoveItem({"plugins"}, i);
      json.RemoveIfEmpty({"plugins"});
    }
    return {};
  });
}

Result<std::vector<Path>> References() {
  std::vector<Path> files;
  DISCERN_TRY(Plan().EditJson(ConfigFile(), [&](JsoncText& json) {
    for (const Entry& entry : EntriesOf(json)) {
      if (!entry.IsOurs()) continue;
      // A package from a registry or git is the host's to find.
      files.push_back(entry.package.starts_with('/') ? Path(entry.package) / "package.json"
                                                     : ConfigFile());
      if (const auto engine = GetString(entry.options, "engine"))
        files.push_back(ExpandHome(*engine));
    }
    return Status();
  }));
  return files;
}

}  // namespace

const Host kOpenCode = {"opencode", Install, Uninstall, References};

}  // namespace discern::setup
