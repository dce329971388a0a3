#include "cli/verb.h"

#include "cli/terminal.h"

namespace discern::cli {

Result<JsonObject> Invocation::Run(std::string_view operation, const JsonObject& request) {
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(JsonObject reply, engine::Invoke(call, operation, request));
  if (trace) {
    WriteErr(fmt::format("{} · {:.1f} ms\n", operation, stopwatch.ElapsedMs()));
    WriteErr(Outline(GetObject(reply, "trace")));
  }
  return reply;
}

void Invocation::Print(const JsonObject& reply, std::string_view text) const {
  if (json) return WriteOut(ToJson(reply) + '\n');
  WriteOut(text);
  if (!text.empty() && !text.ends_with('\n')) WriteOut("\n");
}

}  // namespace discern::cli
