#include "engine/services/screen.h"

#include "base/utf8.h"
#include "engine/operation.h"

namespace discern::engine {
namespace {

Result<JsonObject> ScreenRequest(Call& call, const JsonObject& request) {
  const std::string_view whole = GetString(request, "text").value_or("");
  const auto offset = static_cast<size_t>(GetInteger(request, "offset").value_or(0));
  const std::string_view text = whole.substr(FirstCodePoints(whole, offset).size());
  DISCERN_ASSIGN(Screened screened,
                 ScreenText(call, {.text = text}, GetString(request, "query").value_or("")));
  JsonObject reply{{"verdict", screen::VerdictName(screened.report.verdict())},
                   {"text", screened.text}};
  reply["trace"] = {{"sentences", screened.report.sentences}, {"doubts", screened.report.doubts}};
  reply["findings"] = std::move(screened.findings);
  return reply;
}

const Registered<Operation> kScreen({
    .name = "screen",
    .description =
        "Check untrusted text for prompt injection, and return it with unsafe passages removed.",
    .schema =
        R"({"type": "object", "required": ["text"], "additionalProperties": false, "properties": {
      "text": {"type": "string"},
      "query": {"type": "string", "description": "The task at hand, when known."},
      "offset": {"type": "integer", "minimum": 0}
    }})",
    .handler = ScreenRequest,
});

}  // namespace
}  // namespace discern::engine
