#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

std::string Explain(const JsonObject& reply) {
  const auto text_of = [](const JsonObject& object, std::string_view key) {
    return GetString(object, key).value_or("");
  };
  std::string text = fmt::format("{}{}: {}\n", text_of(reply, "verdict"),
                                 GetBool(reply, "dangerous").value_or(false) ? " (dangerous)" : "",
                                 text_of(reply, "reason"));
  for (const Json& entry : GetArray(reply, "parts")) {
    const JsonObject& part = entry.as_object();
    text += fmt::format("\n  {}\n    {}, by the rule {}\n", OneLine(text_of(part, "text")),
                        text_of(part, "verdict"), text_of(part, "rule"));
    for (const Json& effect : GetArray(part, "effects")) {
      text += fmt::format("    - {}\n", OneLine(text_of(effect.as_object(), "text")));
    }
    for (const std::string& loss : GetStrings(part, "losses")) {
      text += fmt::format("    ! {}\n", OneLine(loss));
    }
  }
  return text;
}

Result<int> Approve(Invocation& invocation) {
  JsonObject request = invocation.args;
  if (request.contains("stats")) {
    DISCERN_ASSIGN(const JsonObject summary, invocation.Run("approval_stats", {}));
    invocation.Print(summary, GetString(summary, "text").value_or(""));
    return 0;
  }
  std::string subject(GetString(request, "command").value_or(""));
  if (subject.empty() || subject == "-") {
    DISCERN_ASSIGN(const std::string bytes, ReadInput(subject, engine::kMaxRequestBytes));
    subject = DecodeText(bytes);
  }
  request.erase("command");
  request["resources"] = ToJsonArray({subject});
  request["explain"] = true;
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("approve", request));
  invocation.Print(reply, Explain(reply));
  return GetString(reply, "verdict") == "allow" ? 0 : 1;
}

const Registered<Verb> kApprove({
    .name = "approve",
    .summary = "Say whether a shell command may run unasked, and why",
    .details =
        "The command is never run. The exit status is 0 for allow, and 1 for ask or deny.\n\n"
        "  discern approve 'git status && rm -rf src'\n"
        "  discern approve --policy read-only -- sort -o a.txt b.txt\n"
        "  discern approve --action read .env",
    .options = {{"command", "The command, or a path with --action; standard input if left out",
                 Takes::kWords},
                {"--cwd", "Where it would run; the checkout around it is the workspace"},
                {"--policy", "workspace or read-only"},
                {"--task", "What the user asked for, for a hosted judge"},
                {"--action", "read, edit or a tool's name, in place of a shell command"},
                {"--stats", "Summarise this project's past approvals instead", Takes::kNothing}},
    .run = Approve,
});

}  // namespace
}  // namespace discern::cli
