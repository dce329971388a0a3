#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

// `path:line:text` as grep prints it, with paths from the current folder.
std::string AsGrepLines(const JsonObject& reply, const Path& folder) {
  std::string output;
  for (const Json& hit : GetArray(reply, "hits")) {
    const std::string path =
        (folder / GetString(hit.as_object(), "path").value_or("")).lexically_normal().string();
    const JsonArray& lines = GetArray(hit.as_object(), "lines");
    if (lines.empty()) output += path + ":1:\n";
    for (const Json& line : lines) {
      output += fmt::format("{}:{}:{}\n", path, GetInteger(line.as_object(), "line").value_or(1),
                            GetString(line.as_object(), "text").value_or(""));
    }
  }
  return output;
}

Result<int> FindCode(Invocation& invocation) {
  const std::string_view folder = GetString(invocation.args, "in").value_or(".");
  std::string query(GetString(invocation.args, "query").value_or(""));
  if (query == "-") {
    DISCERN_ASSIGN(const std::string input, ReadInput("-", kMiB));
    query = DecodeText(input);
  }
  DISCERN_ASSIGN(const JsonObject reply,
                 invocation.Run("find", {{"query", query}, {"root", folder}}));
  invocation.Print(reply, AsGrepLines(reply, folder));
  if (!invocation.json) ShowNotice(GetString(GetObject(reply, "coverage"), "summary").value_or(""));
  return GetArray(reply, "hits").empty() ? 1 : 0;
}

const Registered<Verb> kFind({
    .name = "find",
    .summary = "Find code by meaning",
    .details = "Prints path:line:text for the best files, best first. The status is 1 when nothing "
               "matches.\n\n"
               "  discern find where are retries scheduled\n"
               "  discern find --in src -n 3 RetryPolicy\n"
               "  discern find - < bug-report.txt",
    .options = {{"query", "A question or a name; - reads it from standard input", Takes::kWords,
                 true},
                {"--in", "The folder to search (default: the current one)"},
                {"-n,--limit", "How many files to show", Takes::kInteger, false, "find.limit"},
                {"--exclude", "A .gitignore pattern to leave out; may be repeated", Takes::kList,
                 false, "find.exclude"}},
    .run = FindCode,
});

}  // namespace
}  // namespace discern::cli
