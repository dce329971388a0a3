#include "engine/services/screen.h"

#include "base/utf8.h"
#include "engine/operation.h"
#include "engine/services/reading.h"

namespace discern::engine {
namespace {

struct Subject {
  std::string text;
  std::string source;
};

Result<Subject> SubjectOf(Call& call, const JsonObject& request) {
  const auto name = GetString(request, "source");
  if (const auto text = GetString(request, "text")) {
    // Whoever gives the text could give any label with it, so only a host's label is believed.
    return Subject{std::string(*text), std::string(call.via == kRpc ? name.value_or("") : "")};
  }
  if (!name) return Fail(ErrorCode::kInvalid, "screen needs `text`, or a `source` to read");
  DISCERN_ASSIGN(const Source source, ResolveSource(call, *name));
  DISCERN_ASSIGN(pipeline::Loaded loaded, LoadSource(call, source, pipeline::Rendition::kAuto));
  return Subject{std::move(loaded.document.text),
                 source.kind == Source::Kind::kUrl ? loaded.document.url : source.address};
}

Result<JsonObject> ScreenSubject(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const Subject subject, SubjectOf(call, request));
  const auto offset = static_cast<size_t>(GetInteger(request, "offset").value_or(0));
  const std::string_view text =
      std::string_view(subject.text).substr(FirstCodePoints(subject.text, offset).size());
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(Screened screened,
                 ScreenText(call, {.text = text, .source = subject.source, .on_request = true},
                            GetString(request, "query").value_or("")));

  const screen::Report& report = screened.report;
  JsonObject reply{{"verdict", screen::VerdictName(report.verdict())}, {"text", screened.text}};
  reply["findings"] = std::move(screened.findings);
  reply["junk"] = Rounded(screened.junk);
  if (screened.skipped) reply["exempt"] = true;
  if (screened.secret) reply["secret"] = Rounded(*screened.secret);
  if (!screened.notice.empty()) reply["notice"] = screened.notice;
  if (!screened.degraded.empty()) reply["degraded"] = screened.degraded;
  if (!screened.complete) reply["next"] = offset + CountCodePoints(text.substr(0, report.screened));
  reply["trace"] = {{"sentences", report.sentences},
                    {"doubts", report.doubts},
                    {"ms", Rounded(stopwatch.ElapsedMs())}};
  return reply;
}

const Registered<Operation> kScreen({
    .name = "screen",
    .description =
        "Check untrusted text for prompt injection, and return it without unsafe passages.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "text": {"type": "string"},
      "source": {"type": "string", "description": "A URL or path to read, when there is no text."},
      "query": {"type": "string", "description": "The task at hand, when known."},
      "offset": {"type": "integer", "minimum": 0, "description": "An earlier reply's `next`."}
    }})",
    .handler = ScreenSubject,
});

}  // namespace
}  // namespace discern::engine
