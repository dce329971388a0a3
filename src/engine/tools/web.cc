#include <algorithm>
#include <cmath>

#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/agent_tool.h"
#include "engine/services/search.h"
#include "engine/toasts.h"
#include "net/url.h"
#include "pipeline/trace.h"

namespace discern::engine {
namespace {

// Hosts cut a tool's output at about this size, so text beyond it was never going to be seen.
constexpr int64_t kHostOutputLimit = int64_t{50} * 1024;
// Keeps a reply to about that even when trimming is off.
constexpr int64_t kLargestBudget = 40'000;

// Trimming keeps within the host's limit by itself, and a budget would invite it to keep more.
Json BudgetOf(const Call& call) {
  const JsonObject& gate = call.config().Section("gate");
  if (call.config().Enabled("gate") && GetBool(gate, "trimPassages") != false) return nullptr;
  return GetInteger(gate, "budget").value_or(kLargestBudget);
}

// The text of every result with its heading, as a host prints them.
int64_t FoundChars(const JsonObject& reply) {
  const JsonObject& trace = GetObject(reply, "trace");
  auto chars = GetInteger(GetObject(trace, "found"), "chars").value_or(0);
  for (const Json& result : GetArray(trace, "results")) {
    for (const std::string_view key : {"url", "title"}) {
      chars +=
          static_cast<int64_t>(CountCodePoints(GetString(result.as_object(), key).value_or("")));
    }
  }
  return chars;
}

bool HasFailedStage(const JsonObject& trace) {
  return std::ranges::any_of(GetArray(trace, "stages"), [](const Json& stage) {
    return stage.as_object().contains("failed");
  });
}

// Audits a search or fetch, toasts it under `debug`, and counts what it saved of `found_chars`.
JsonObject Record(const Call& call, std::string kind, std::string_view subject,
                  std::optional<int64_t> found_chars, JsonObject reply) {
  const JsonObject& trace = GetObject(reply, "trace");
  const std::string summary = pipeline::SummarizeTrace(trace);
  const Severity severity = HasFailedStage(trace) ? Severity::kWarning : Severity::kInfo;
  const bool debugging = call.config().Enabled("debug");
  const JsonObject& debug = call.config().Section("debug");
  if (debugging && GetBool(debug, "toast") == true) {
    ShowToast(call, severity, "discern " + kind, summary);
  }
  if (call.config().Enabled("screen")) CountActivity(call, kWebResultsScreened);
  if (found_chars) {
    const size_t shown = CountCodePoints(GetString(reply, "text").value_or(""));
    CountActivity(call, kCharsBefore, std::min(*found_chars, kHostOutputLimit));
    CountActivity(call, kCharsAfter, static_cast<int64_t>(shown));
  }
  Audit(call, {.kind = std::move(kind),
               .severity = severity,
               .subject = std::string(subject),
               .decision = severity == Severity::kInfo ? "done" : "degraded",
               .reason = summary,
               .detail = {{"trace", trace}}});
  if (!debugging || GetBool(debug, "metadata") != true) reply.erase("trace");
  return reply;
}

Result<JsonObject> SearchWith(Call& call, std::string_view operation, JsonObject request) {
  request["budget"] = BudgetOf(call);
  DISCERN_ASSIGN(JsonObject reply, Invoke(call, operation, request));
  const int64_t found = FoundChars(reply);
  return Record(call, "search", GetString(request, "query").value_or(""), found, std::move(reply));
}

Result<JsonObject> WebSearch(Call& call, const JsonObject& input) {
  return SearchWith(call, "search", Pick(input, {"query", "freshness", "deep"}));
}

bool CanSearch(Call& call) {
  const auto described = DescribeSearch(call);
  return described && GetBool(*described, "ready") == true;
}

Result<JsonObject> SiftHostResults(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(JsonObject reply, SearchWith(call, "sift", Pick(request, {"query", "results"})));
  if (GetString(request, "freshness").value_or("noLimit") != "noLimit") {
    reply["text"] = fmt::format("This provider has no freshness filter; check the dates.\n\n{}",
                                GetString(reply, "text").value_or(""));
  }
  return reply;
}

Result<JsonObject> ReadWithin(const Call& call, const JsonObject& request, Milliseconds limit) {
  Call timed = call;
  timed.deadline = call.deadline.Within(limit);
  if (call.ask_host) {
    // The time that the user takes to answer does not count.
    timed.ask_host = [&](std::string_view method, const JsonObject& params, Deadline deadline) {
      if (method != "confirm") return call.ask_host(method, params, std::move(deadline));
      auto answer = call.ask_host(method, params, call.deadline);
      timed.deadline = call.deadline.Within(limit);
      return answer;
    };
  }
  return Invoke(timed, "read", request);
}

Result<JsonObject> WebFetch(Call& call, const JsonObject& input) {
  const std::string_view url = GetString(input, "url").value_or("");
  // `read` also takes paths, which would get round the host's rules for reading files.
  DISCERN_TRY(net::ParseUrl(url));
  DISCERN_TRY(AskHostPermission(call, "webfetch", url));

  JsonObject request = Pick(input, {"query", "offset"});
  request["source"] = url;
  if (GetString(input, "format") == "html" || GetBool(input, "verbatim") == true) {
    request["format"] = "raw";
    request.erase("query");
  }
  if (!GetString(request, "query").value_or("").empty()) request["budget"] = BudgetOf(call);
  const auto seconds = GetNumber(input, "timeout");
  DISCERN_ASSIGN(JsonObject reply,
                 seconds ? ReadWithin(call, request, Milliseconds(std::lround(*seconds * 1000)))
                         : Invoke(call, "read", request));

  // Later pages are counted as recalls.
  std::optional<int64_t> found;
  if (GetInteger(input, "offset").value_or(0) == 0) {
    found = GetInteger(reply, "total").value_or(FoundChars(reply));
  }
  return Record(call, "fetch", url, found, std::move(reply));
}

Result<JsonObject> Recall(Call& call, const JsonObject& input) {
  DISCERN_ASSIGN(const JsonObject reply, Invoke(call, "recall", input));
  return Pick(reply, {"text"});
}

const Registered<AgentTool> kWebSearch({
    .name = "websearch",
    .description = "Search the web and get the passages that answer.",
    .schema = R"({"type": "object", "required": ["query"], "additionalProperties": false,
      "properties": {
        "query": {"type": "string", "description": "Websearch query"},
        "freshness": {"type": "string", "description":
          "oneDay or oneWeek for news and prices; oneMonth, oneYear, YYYY-MM-DD..YYYY-MM-DD; noLimit for reference"}}})",
    .run = WebSearch,
    .available = CanSearch,
});

const Registered<AgentTool> kWebFetch({
    .name = "webfetch",
    .description = "Fetch an HTTP(S) page or PDF as Markdown. With a query, get only the passages "
                   "that answer it; without, all of it, a page at a time.",
    .schema = R"({"type": "object", "required": ["url"], "additionalProperties": false,
      "properties": {
        "url": {"type": "string"},
        "query": {"type": "string", "description": "What you want to learn from it"},
        "offset": {"type": "integer", "minimum": 0, "description": "The next offset that the last page gave"},
        "verbatim": {"type": "boolean", "description": "The exact source, unconverted"},
        "format": {"type": "string", "enum": ["text", "markdown", "html"]},
        "timeout": {"type": "number", "minimum": 0.1, "maximum": 120, "description": "Seconds"}}})",
    .run = WebFetch,
});

const Registered<AgentTool> kRecall({
    .name = "recall",
    .description = "Bring back left-out text by its recall id: the passages that answer a query, "
                   "or all of it by pages.",
    .schema = R"({"type": "object", "required": ["id"], "additionalProperties": false,
      "properties": {"id": {"type": "string"}, "query": {"type": "string"},
                     "offset": {"type": "integer"}}})",
    .run = Recall,
});

const Registered<Operation> kHostSearch({
    .name = "host_search",
    .description = "Sift what one of the host's own search providers found, as websearch would.",
    .schema = R"({"type": "object", "required": ["query", "results"], "properties": {
      "query": {"type": "string"}, "freshness": {"type": "string"}, "results": {"type": "array"}}})",
    .offered = kRpc | kHook,
    .handler = SiftHostResults,
});

}  // namespace
}  // namespace discern::engine
