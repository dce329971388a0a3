#include <unistd.h>

#include "base/strings.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

constexpr size_t kMostNotices = 20;

std::string_view Field(const JsonObject& object, std::string_view key) {
  return GetString(object, key).value_or("");
}

Result<int> List(Invocation& invocation) {
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("findings", {}));
  std::string lines;
  for (const Json& entry : GetArray(reply, "findings")) {
    const JsonObject& finding = entry.as_object();
    lines += fmt::format(
        "{}  {}  {:8}  {:9}  {}\n", Field(finding, "id"), Field(finding, "time").substr(0, 16),
        GetBool(finding, "released") == true ? "released" : Field(finding, "verdict"),
        Field(finding, "rule"), OneLine(Field(finding, "source"), 80));
  }
  invocation.Print(reply, lines.empty() ? "Nothing has been removed or flagged.\n" : lines);
  return 0;
}

Result<int> ShowFinding(Invocation& invocation, std::string_view operation,
                        const JsonObject& request) {
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run(operation, request));
  invocation.Print(reply, fmt::format("{}\n", Field(reply, "text")));
  ShowNotice(fmt::format(
      "this passage was judged {}: it {}. {}", Field(reply, "verdict"), Field(reply, "reason"),
      GetBool(reply, "released") == true ? "It is released, and passes from now on."
                                         : "It is not released."));
  return 0;
}

// A sentence on the command line is the text itself; anything else names a file or page.
bool IsLiteralText(std::string_view words) {
  std::error_code ignored;
  const std::string_view first_word = words.substr(0, words.find(' '));
  return first_word != words && !first_word.contains('/') &&
         !std::filesystem::exists(words, ignored);
}

void Summarise(Invocation& invocation, const JsonObject& reply) {
  const JsonArray& findings = GetArray(reply, "findings");
  for (size_t i = 0; i < std::min(findings.size(), kMostNotices); ++i) {
    const JsonObject& finding = findings[i].as_object();
    ShowNotice(fmt::format(
        "line {}: {}: {} ({}, {:.2f}, {}) id {}", GetInteger(finding, "line").value_or(0),
        Field(finding, "verdict"), Field(finding, "reason"), Field(finding, "rule"),
        GetNumber(finding, "score").value_or(0), Field(finding, "judge"), Field(finding, "id")));
    // Whatever captures standard error may well be an agent, which must not read the passage.
    if (isatty(STDERR_FILENO) == 0) continue;
    if (const auto kept = invocation.Run("findings", {{"id", Field(finding, "id")}})) {
      WriteErr(fmt::format("    {}\n", OneLine(Field(*kept, "text"))));
    }
  }
  for (const std::string_view key : {"notice", "degraded"}) {
    if (reply.contains(key)) ShowNotice(Field(reply, key));
  }
  if (const auto next = GetInteger(reply, "next")) {
    ShowNotice(fmt::format("time ran out; go on with --offset {}", *next));
  } else if (reply.contains("exempt")) {
    ShowNotice("not screened: screen.exempt lists this source");
  } else if (findings.empty()) {
    ShowNotice("pass: no prompt injection found");
  }
  if (!findings.empty()) {
    ShowNotice(fmt::format("{}; `discern screen --help` says how to see or release one",
                           Plural(findings.size(), "finding")));
  }
}

Result<int> RunScreen(Invocation& invocation) {
  JsonObject request = invocation.args;
  if (request.contains("list")) return List(invocation);
  if (const auto id = GetString(request, "show"))
    return ShowFinding(invocation, "findings", {{"id", *id}});
  if (const auto id = GetString(request, "release"))
    return ShowFinding(invocation, "release", {{"id", *id}});
  if (const auto id = GetString(request, "withhold")) {
    return ShowFinding(invocation, "release", {{"id", *id}, {"undo", true}});
  }
  const std::string source(Field(request, "source"));
  if (source.empty() || source == "-") {
    DISCERN_ASSIGN(const std::string bytes, ReadInput(source, engine::kMaxRequestBytes));
    request.erase("source");
    request["text"] = DecodeText(bytes);
  } else if (IsLiteralText(source)) {
    ShowNotice("no file has that name, so the words themselves are screened");
    request.erase("source");
    request["text"] = ToValidUtf8(source);
  }
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("screen", request));
  invocation.Print(reply, Field(reply, "text"));
  if (!invocation.json) Summarise(invocation, reply);
  return Field(reply, "verdict") == "pass" && !reply.contains("next") ? 0 : 1;
}

const Registered<Verb> kScreen({
    .name = "screen",
    .summary = "Check text, a file or a URL for prompt injection",
    .details = "Prints the text with unsafe passages removed, and the reasons on standard error.\n"
               "The status is 0 when all of it passed, and 1 otherwise.\n\n"
               "  discern screen examples/site/community-tips.html\n"
               "  gh issue view 12 | discern screen --query \"fix the login bug\"\n"
               "  discern screen --show ID",
    .options =
        {
            {"source", "A file, a URL or the text itself; standard input by default",
             Takes::kWords},
            {"-q,--query", "The task at hand, which helps to tell what is out of place"},
            {"--mode", "redact (the default) or annotate", Takes::kText, false, "screen.mode"},
            {"--offset", "Start at this character, to go on after time ran out", Takes::kInteger},
            {"--list", "List recent findings", Takes::kNothing},
            {"--show", "Print the passage of the finding with this id"},
            {"--release", "Let the passage with this id pass from now on"},
            {"--withhold", "Undo a release"},
        },
    .run = RunScreen,
});

}  // namespace
}  // namespace discern::cli
