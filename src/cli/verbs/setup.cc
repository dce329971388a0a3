#include <unistd.h>

#include "base/line_reader.h"
#include "base/strings.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/services/search.h"
#include "engine/services/secrets.h"
#include "setup/hosts.h"

namespace discern::cli {
namespace {

// Shows the plan, with its secrets masked, and carries it out unless this is a dry run.
Status ShowAndApply(Invocation& invocation, const setup::Plan& plan) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, engine::ScrubberOf(invocation.call));
  const bool dry_run = invocation.args.contains("dry-run");
  JsonArray changes;
  std::string text = plan.changes.empty() ? "No file needs changing.\n" : "";
  for (const setup::Change& change : plan.changes) {
    const std::string diff = scrubber.Scrub(change.Diff()).str();
    changes.push_back(JsonObject{{"file", change.file.native()}, {"diff", diff}});
    text += fmt::format("{} {}\n{}\n", dry_run ? "Would change" : "Changed", change.file.native(),
                        diff);
    if (!dry_run) DISCERN_TRY(change.Apply());
  }
  invocation.Print(
      {{"changes", changes}, {"notes", ToJsonArray(plan.notes)}, {"applied", !dry_run}},
      text + Join(plan.notes, "\n"));
  return {};
}

bool UserAgrees(std::string_view question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return false;
  WriteErr(fmt::format("{} [y/N] ", question));
  const auto answer = LineReader(STDIN_FILENO, kMiB).Next();
  return answer && *answer && ToLower(Trim(**answer)).starts_with('y');
}

Status OfferTavily(Invocation& invocation, setup::Plan& plan) {
  constexpr std::string_view kOffer =
      "Tavily has a keyless tier with a shared limit; your queries would go to Tavily.";
  if (!invocation.args.contains("tavily")) {
    DISCERN_ASSIGN(const JsonObject search, engine::DescribeSearch(invocation.call));
    const bool converted = std::ranges::any_of(plan.changes, [](const setup::Change& change) {
      return change.after.contains("\"search\"");
    });
    if (GetBool(search, "ready") == true || converted) return {};
    if (invocation.args.contains("dry-run") ||
        !UserAgrees(fmt::format("No web search key is set. {} Use it?", kOffer))) {
      plan.notes.push_back(
          fmt::format("No web search key is set. {} To use it, add --tavily.", kOffer));
      return {};
    }
  }
  return plan.EditJson(engine::ConfigFile(), [](setup::JsoncText& json) -> Status {
    if (json.Get({"search", "provider"}) == "tavily") return {};
    for (const std::string_view key : {"apiKey", "keyFile", "endpoint"}) {
      if (json.Get({"search", key}).is_null()) continue;
      return Fail(ErrorCode::kInvalid,
                  "search.{} is for another provider; add \"tavily\" to search.provider yourself",
                  key);
    }
    return json.Set({"search", "provider"}, "tavily");
  });
}

Result<int> SetUp(Invocation& invocation) {
  DISCERN_ASSIGN(const setup::Host* host,
                 setup::FindHost(ToLower(*GetString(invocation.args, "host"))));
  DISCERN_ASSIGN(const Path program, setup::OwnProgram());
  setup::Plan plan;
  DISCERN_TRY(host->install(plan, program));
  DISCERN_TRY(OfferTavily(invocation, plan));
  DISCERN_TRY(ShowAndApply(invocation, plan));
  if (invocation.args.contains("dry-run")) return 0;
  if (const auto pulled = invocation.Run("models", {{"action", "pull"}}); !pulled) {
    ShowNotice(fmt::format("the models are not downloaded yet ({}); run `discern models pull`",
                           pulled.error().message));
  }
  return 0;
}

Result<int> Uninstall(Invocation& invocation) {
  const auto only = GetString(invocation.args, "host");
  const bool purge = invocation.args.contains("purge");
  if (only && purge)
    return Fail(ErrorCode::kInvalid, "--purge deletes what all hosts share, so it takes no host");
  if (only) DISCERN_TRY(setup::FindHost(ToLower(*only)));
  setup::Plan plan;
  for (const setup::Host* host : setup::Hosts()) {
    if (!only || host->id == ToLower(*only)) DISCERN_TRY(host->uninstall(plan));
  }
  std::vector<Path> folders;
  if (purge) folders = {engine::StateFolder(), engine::CacheFolder()};
  const bool dry_run = invocation.args.contains("dry-run");
  for (const Path& folder : folders) {
    plan.notes.push_back(
        fmt::format("{} {}", dry_run ? "Would delete" : "Deleting", folder.native()));
  }
  if (purge)
    plan.notes.emplace_back(
        "Your configuration file stays, as do the models, in a cache that other programs share.");
  DISCERN_TRY(ShowAndApply(invocation, plan));
  for (const Path& folder : folders) {
    std::error_code error;
    if (!dry_run) std::filesystem::remove_all(folder, error);
    if (error)
      return Fail(ErrorCode::kIo, "cannot delete {}: {}", folder.native(), error.message());
  }
  return 0;
}

Result<JsonObject> DescribeHosts(engine::Call& /*call*/) {
  JsonObject hosts;
  for (const setup::Host* host : setup::Hosts()) hosts[host->id] = setup::Diagnose(*host);
  return hosts;
}

const Registered<engine::StatusSection> kHosts({"hosts", DescribeHosts});

const Option kDryRun = {"--dry-run", "Show the change without making it", Takes::kNothing};

const Registered<Verb> kSetup({
    .name = "setup",
    .summary = "Add discern to OpenCode, Claude Code or Codex",
    .details =
        R"(Edits the host's user settings in place, keeping comments and other entries, and downloads the
models. In OpenCode it takes over the options of opencode-langsearch, opencode-decisions and
opencode-smart-reasoning. `discern uninstall` undoes it.

Examples:
  discern setup opencode
  discern setup claude-code --dry-run)",
    .options = {{"host", "opencode, claude-code or codex", Takes::kText, true},
                {"--tavily", "Search the web through Tavily's keyless tier", Takes::kNothing},
                kDryRun},
    .run = SetUp,
});

const Registered<Verb> kUninstall({
    .name = "uninstall",
    .summary = "Take discern out of the hosts that `setup` added it to",
    .details = "Plugins that `setup` replaced come back.",
    .options = {{"host", "Only this one: opencode, claude-code or codex"},
                {"--purge", "Also delete the audit log, stored pages, lab runs and caches",
                 Takes::kNothing},
                kDryRun},
    .run = Uninstall,
});

}  // namespace
}  // namespace discern::cli
