#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

Result<int> ShowAudit(Invocation& invocation) {
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("audit", invocation.args));
  const JsonArray& entries = GetArray(reply, "entries");
  const auto id = GetInteger(invocation.args, "id");
  if (id && entries.empty()) return Fail(ErrorCode::kNotFound, "there is no audit entry {}", *id);

  std::string text;
  for (const Json& value : entries) {
    const JsonObject& entry = value.as_object();
    text += id ? std::string(GetString(entry, "text").value_or(""))
               : fmt::format("{:>6}  {}\n", GetInteger(entry, "id").value_or(0),
                             GetString(entry, "line").value_or(""));
  }
  invocation.Print(reply, text);
  if (entries.empty() && !invocation.json) {
    ShowNotice(invocation.args.contains("all")
                   ? "nothing is recorded; the log fills as an agent uses discern"
                   : "nothing is recorded for this folder; --all lists every project");
  }
  return 0;
}

const Registered<Verb> kAudit({
    .name = "audit",
    .summary = "Show what was screened, masked, searched and approved for agents",
    .details = R"(Lists this folder's entries, oldest first. Times are UTC.

Examples:
  discern audit --severity warning
  discern audit 42)",
    .options = {{"id", "Show one entry in full", Takes::kInteger},
                {"--kind", "screen, scrub, approval, search, fetch, warning, error or config"},
                {"--severity", "The least to list: info, success, warning or error"},
                {"-n,--limit", "How many of the newest entries (200)", Takes::kInteger},
                {"--all", "List the entries of every project", Takes::kNothing}},
    .run = ShowAudit,
});

}  // namespace
}  // namespace discern::cli
