#include "engine/operation.h"
#include "extract/document.h"

namespace discern::engine {
namespace {

Result<JsonObject> Extract(Call& call, const JsonObject& request) {
  const bool whole = GetString(request, "scope") == "page";
  DISCERN_ASSIGN(
      const extract::Document document,
      extract::ExtractHtml(GetString(request, "html").value_or(""),
                           GetString(request, "url").value_or(""), call.deadline,
                           whole ? extract::Scope::kWholePage : extract::Scope::kMainContent));
  JsonObject reply{{"outcome", extract::OutcomeName(document.outcome)}, {"title", document.title}};
  if (!document.problem.empty()) reply["problem"] = document.problem;
  if (!document.published.empty()) reply["published"] = document.published;
  reply["markdown"] = document.markdown;
  reply["text"] = document.text;
  return reply;
}

// Not for agents: its reply is not screened. They have `read`.
const Registered<Operation> kExtract({
    .name = "extract",
    .description = "Turn HTML into Markdown and plain text of its main content.",
    .schema = R"({
      "type": "object",
      "properties": {
        "html": {"type": "string"},
        "url": {"type": "string", "description": "The page's address, to make links absolute."},
        "scope": {"enum": ["main", "page"], "description": "page: all that a reader can see."}
      },
      "required": ["html"],
      "additionalProperties": false
    })",
    .offered = kCli | kHttp,
    .handler = Extract,
});

}  // namespace
}  // namespace discern::engine
