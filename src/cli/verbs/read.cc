#include <unistd.h>

#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/services/reading.h"

namespace discern::cli {
namespace {

constexpr int64_t kEverything = 1'000'000'000;

JsonObject RequestOf(const Invocation& invocation) {
  JsonObject request = invocation.args;
  if (const auto question = GetString(invocation.args, "question")) request["query"] = *question;
  request.erase("question");
  return request;
}

// Standard output gets the text alone, so that it can be piped; the rest goes to standard error.
void PrintExactly(const JsonObject& reply) {
  WriteOut(GetString(GetArray(reply, "results").at(0).as_object(), "text").value_or(""));
  for (const std::string& note : GetStrings(reply, "notes")) ShowNotice(note);
  if (const auto next = GetInteger(reply, "next")) {
    ShowNotice(fmt::format("there is more; go on with --offset {}", *next));
  }
}

Result<int> Read(Invocation& invocation) {
  JsonObject request = RequestOf(invocation);
  if (!request.contains("source") && isatty(STDIN_FILENO) != 0) {
    return Fail(ErrorCode::kInvalid, "name a URL or a file, or pipe one in");
  }
  if (GetString(request, "source").value_or("-") == "-")
    request["source"] = engine::kStandardInputName;
  if (request.erase("raw") > 0) request["format"] = "raw";
  const bool exact = GetString(request, "format") == "raw" && !request.contains("query");
  if (exact) request.emplace("budget", kEverything);

  if (!exact || invocation.json) return invocation.RunAndPrintText("read", request);

  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("read", request));
  PrintExactly(reply);
  return 0;
}

Result<int> Recall(Invocation& invocation) {
  return invocation.RunAndPrintText("recall", RequestOf(invocation));
}

const Registered<Verb> kRead({
    .name = "read",
    .summary = "Read a URL, a file or standard input as Markdown",
    .details =
        R"(With a question, prints the passages that answer it. Without one, prints the whole text,
a page at a time. HTML and PDF are converted; other text stays as it is.

Examples:
  discern read examples/site/retries.html
  discern read https://example.com/manual how do I rotate keys
  discern read --raw https://example.com/src/ring.h > ring.h)",
    .options = {{"source", "A URL or a file; standard input by default"},
                {"question", "What you want to learn from it", Takes::kWords},
                {"-q,--query", "The same as the question"},
                {"--budget", "The most characters to print", Takes::kInteger},
                {"--offset", "Go on from this character of the same snapshot", Takes::kInteger},
                {"--raw", "Print the exact text, whole, with no heading", Takes::kNothing},
                {"--format",
                 "main: convert HTML even where it would not be; page: keep all that is visible"}},
    .run = Read,
});

const Registered<Verb> kRecall({
    .name = "recall",
    .summary = "Bring back text that was left out, by its id",
    .details =
        R"(With a question, prints the passages that answer it. Without one, prints the whole text,
a page at a time.

Example:
  discern recall 3f9c01ab77de --query "retry limit")",
    .options = {{"id", "The id that a reply gave", Takes::kText, true},
                {"question", "What you want to learn from it", Takes::kWords},
                {"-q,--query", "The same as the question"},
                {"--budget", "The most characters to print", Takes::kInteger},
                {"--offset", "Go on from this character", Takes::kInteger}},
    .run = Recall,
});

}  // namespace
}  // namespace discern::cli
