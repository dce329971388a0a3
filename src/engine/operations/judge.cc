#include "engine/services/judge.h"

#include "base/utf8.h"
#include "engine/operation.h"
#include "engine/services/secrets.h"
#include "judge/many.h"

namespace discern::engine {
namespace {

constexpr size_t kMaxFileBytes = 2 * kMiB;
// What System One clients send when their user named no model.
constexpr std::string_view kClientsDefaultModel = "jev-latest";

std::string_view ModelOf(const JsonObject& request) {
  const std::string_view model = GetString(request, "model").value_or("");
  return model == kClientsDefaultModel ? "" : model;
}

JsonObject WithSummary(JsonObject reply, const JsonObject& request) {
  if (const auto summary = GetString(request, "summary")) reply["summary"] = OneLine(*summary, 80);
  return reply;
}

Result<JsonObject> Decide(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const auto questions, judge::ParseQuestions(request.at("questions")));
  if (GetBool(request, "dryRun") == true) {
    Json sent(JsonObject{{"state", request.at("state")}, {"questions", judge::ToWire(questions)}});
    DISCERN_ASSIGN(const auto scrubber, ScrubberOf(call));
    scrubber.MaskJson(sent);
    return sent.get_object();
  }
  DISCERN_ASSIGN(const auto judge, GeneralJudge(call, ModelOf(request)));
  DISCERN_ASSIGN(const auto judgment, judge->Ask(request.at("state"), questions, call.deadline));
  return WithSummary(judge::ToWire(questions, judgment), request);
}

Result<Json> TextOfFile(const Call& call, std::string_view name) {
  DISCERN_ASSIGN(const Path path, call.ResolvePath(name));
  DISCERN_ASSIGN(const std::string bytes, ReadFile(path, kMaxFileBytes));
  const std::string text = DecodeText(bytes);
  if (text.contains('\0')) return Fail(ErrorCode::kInvalid, "{} is not text", OneLine(name));
  return Json(text);
}

JsonObject ReplyForMany(const judge::Question& question, const JsonArray& files,
                        std::span<const Result<judge::Judgment>> outcomes) {
  JsonArray results;
  judge::Usage usage;
  std::string model;
  size_t failed = 0;
  for (const auto& outcome : outcomes) {
    JsonObject result{{"index", results.size()}, {"ok", outcome.has_value()}};
    if (!files.empty()) result["file"] = files[results.size()];
    if (outcome) {
      result["answer"] = judge::ToWire(question, outcome->answers.front());
      result["cached"] = outcome->cached();
      usage += outcome->usage;
      model = outcome->model;
    } else {
      result["error"] = outcome.error().message;
      ++failed;
    }
    results.emplace_back(std::move(result));
  }
  JsonObject reply{{"model", model}, {"failed", failed}, {"usage", judge::ToWire(usage)}};
  reply["results"] = std::move(results);
  return reply;
}

Result<JsonObject> JudgeMany(Call& call, const JsonObject& request) {
  const JsonArray& items = GetArray(request, "items");
  const JsonArray& files = GetArray(request, "files");
  if (items.empty() == files.empty()) {
    return Fail(ErrorCode::kInvalid, "give either `items` or `files`, with at least one entry");
  }
  DISCERN_ASSIGN(const auto question, judge::ParseQuestion("value", request.at("question")));
  DISCERN_ASSIGN(const auto judge, GeneralJudge(call, ModelOf(request)));

  // An item's position is left out, so that its answer is found again in any order.
  const JsonObject& context = GetObject(request, "shared_context");
  const auto state_of = [&](size_t i) -> Result<Json> {
    DISCERN_ASSIGN(Json item, files.empty() ? items[i] : TextOfFile(call, files[i].get_string()));
    if (context.empty()) return item;
    return Json(JsonObject{{"context", context}, {"item", std::move(item)}});
  };
  const size_t count = items.size() + files.size();
  judge::ManyOptions options{
      .progress = [&](size_t done) { call.progress("judging", done, count); }};
  options.concurrency = GetInteger(request, "concurrency").value_or(options.concurrency);
  const auto outcomes = judge::AskOfEach(*judge, count, state_of, question, options, call.deadline);
  if (std::ranges::none_of(outcomes, &Result<judge::Judgment>::has_value)) {
    return std::unexpected(outcomes.front().error());
  }

  JsonObject reply = ReplyForMany(question, files, outcomes);
  if (GetString(request, "aggregate") != "none") {
    reply["aggregate"] = judge::Aggregate(question, outcomes);
  }
  return WithSummary(std::move(reply), request);
}

Result<JsonObject> ListChecks(Call& call, const JsonObject& /*request*/) {
  DISCERN_ASSIGN(const auto table, Checks(call));
  JsonArray checks;
  for (const judge::Check& check : table->all()) checks.emplace_back(judge::ToWire(check));
  return JsonObject{{"checks", std::move(checks)}};
}

Result<JsonObject> Ping(Call& call, const JsonObject& request) {
  const Stopwatch stopwatch;
  DISCERN_TRY(PingJudge(call, GetString(request, "model").value_or("")));
  return JsonObject{{"ms", Rounded(stopwatch.ElapsedMs(), 1)}};
}

Result<JsonObject> ClearCache(Call& call, const JsonObject& /*request*/) {
  DISCERN_TRY(ClearAnswerCache(call));
  return JsonObject{{"cleared", true}};
}

const Registered<Operation> kDecide({
    .name = "decide",
    .description =
        "Ask typed questions about a text and get probabilities: noul (yes or no), choice (one of "
        "several options) or score (a level on a scale).",
    .schema = R"({
      "type": "object", "additionalProperties": false, "required": ["state", "questions"],
      "properties": {
        "state": {"type": ["string", "object", "array"],
                  "description": "What the questions are about, verbatim. A question names a part as `key`."},
        "questions": {"type": ["object", "array"],
                      "description": "{id: {type, instructions, criteria?}}, or a list with an id in each. criteria: for a choice {option: description}, for a score the levels, lowest first."},
        "model": {"type": "string", "maxLength": 200},
        "summary": {"type": "string", "description": "A label for the user; not sent to the judge."},
        "dryRun": {"type": "boolean", "description": "Return what would be sent, and send nothing."}
      }})",
    .handler = Decide,
});

const Registered<Operation> kJudgeMany({
    .name = "judge_many",
    .description = "Ask one typed question of each of many texts or files, and sum up the answers.",
    .schema = R"({
      "type": "object", "additionalProperties": false, "required": ["question"],
      "properties": {
        "items": {"type": "array", "maxItems": 100000, "items": {"type": ["string", "object"]}},
        "files": {"type": "array", "maxItems": 100000, "items": {"type": "string"}},
        "question": {"type": "object", "description": "{type, instructions, criteria?}, as for decide."},
        "shared_context": {"type": "object",
                           "description": "Shown with every item; the question can then name `item` and `context`."},
        "aggregate": {"enum": ["auto", "mean", "none"]},
        "concurrency": {"type": "integer", "minimum": 1, "maximum": 32},
        "model": {"type": "string", "maxLength": 200},
        "summary": {"type": "string", "description": "A label for the user; not sent to the judge."}
      }})",
    .handler = JudgeMany,
});

const Registered<Operation> kChecks({
    .name = "checks",
    .description = "List every question that features ask a judge, with its thresholds.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kCli | kRpc | kHttp,
    .handler = ListChecks,
});

const Registered<Operation> kPing({
    .name = "judge_ping",
    .description = "Ask the hosted judge one small question, to see that it answers.",
    .schema = R"({"type": "object", "additionalProperties": false,
                  "properties": {"model": {"type": "string", "maxLength": 200}}})",
    .offered = kCli | kRpc | kHttp,
    .handler = Ping,
});

const Registered<Operation> kClearCache({
    .name = "clear_answers",
    .description = "Empty the cache of judges' answers.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kCli | kRpc,
    .handler = ClearCache,
});

}  // namespace
}  // namespace discern::engine
