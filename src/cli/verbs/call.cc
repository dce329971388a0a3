#include <unistd.h>

#include "base/line_reader.h"
#include "base/strings.h"
#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

void ListOperations(const Invocation& invocation) {
  JsonObject reply;
  std::string text;
  for (const engine::Operation& operation : Registered<engine::Operation>::All()) {
    if ((operation.offered & engine::kCli) == 0) continue;
    reply[operation.name] = {{"description", operation.description},
                             {"schema", engine::SchemaOf(operation)}};
    text += fmt::format("{:<14}{}\n", operation.name, operation.description);
  }
  invocation.Print(reply, text);
}

Result<JsonObject> Answer(Invocation& invocation, std::string_view operation,
                          Result<std::string> line) {
  DISCERN_ASSIGN(const std::string text, std::move(line));
  DISCERN_ASSIGN(const JsonObject request, ParseJsonObject(text));
  return invocation.Run(operation, request);
}

Result<int> Serve(Invocation& invocation) {
  const auto operation = GetString(invocation.args, "operation");
  if (!operation) {
    ListOperations(invocation);
    return 0;
  }
  DISCERN_TRY(engine::FindOperation(*operation, engine::kCli));
  LineReader lines(STDIN_FILENO, engine::kMaxRequestBytes);
  while (auto line = lines.Next()) {
    if (*line && Trim(**line).empty()) continue;
    const auto reply = Answer(invocation, *operation, *std::move(line));
    WriteOut((reply ? ToJson(*reply) : ToJson(engine::ErrorReply(reply.error()))) + '\n');
  }
  return 0;
}

const Registered<Verb> kCall({
    .name = "call",
    .summary = "Serve one operation: a JSON request a line in, a reply a line out",
    .details =
        R"(A bad request gets {"error":{"code","message"}}, and the next line is still served.
With no operation, lists them; add --json for their schemas.

Example:
  echo '{"query":"retry limit","results":[…]}' | discern call sift)",
    .options = {{"operation", "The operation to serve"}},
    .run = Serve,
});

}  // namespace
}  // namespace discern::cli
