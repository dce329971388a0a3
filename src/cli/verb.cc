#include "cli/verb.h"

#include "cli/terminal.h"
#include "pipeline/trace.h"

namespace discern::cli {

Result<JsonObject> Invocation::Run(std::string_view operation, const JsonObject& request) {
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(JsonObject reply, engine::Invoke(call, operation, request));
  if (trace) {
    const JsonObject& record = GetObject(reply, "trace");
    WriteErr(record.contains("results") ? pipeline::RenderTrace(record) + '\n'
                                        : fmt::format("{} · {:.1f} ms\n{}", operation,
                                                      stopwatch.ElapsedMs(), Outline(record)));
  }
  return reply;
}

void Invocation::Print(const JsonObject& reply, std::string_view text) const {
  if (json) return WriteOut(ToJson(reply) + '\n');
  WriteOut(text);
  if (!text.empty() && !text.ends_with('\n')) WriteOut("\n");
}

Result<int> Invocation::RunAndPrintText(std::string_view operation, const JsonObject& request) {
  DISCERN_ASSIGN(const JsonObject reply, Run(operation, request));
  Print(reply, GetString(reply, "text").value_or(""));
  return 0;
}

}  // namespace discern::cli
