#include "base/strings.h"
#include "base/utf8.h"
#include "cli/questions.h"
#include "cli/terminal.h"

namespace discern::cli {
namespace {

Result<JsonObject> RequestFrom(const JsonObject& args) {
  JsonObject request;
  DISCERN_ASSIGN(request["question"], QuestionFrom(args, GetString(args, "question").value_or("")));
  if (const auto count = GetInteger(args, "concurrency")) request["concurrency"] = *count;
  if (const auto context = GetString(args, "context")) {
    request["shared_context"] = JsonObject{{"note", *context}};
  }
  if (const JsonArray& files = GetArray(args, "files"); !files.empty()) {
    if (args.contains("lines")) return Fail(ErrorCode::kInvalid, "give files or --lines, not both");
    request["files"] = files;
    return request;
  }
  DISCERN_ASSIGN(const std::string bytes,
                 ReadInput(GetString(args, "lines").value_or(""), engine::kMaxRequestBytes));
  const std::string text = ReplaceAll(DecodeText(bytes), "\r", "\n");
  if (text.contains('\0')) return Fail(ErrorCode::kInvalid, "the input is not text");
  JsonArray& items = request["items"].emplace_array();
  for (const std::string_view line : SplitLines(text)) {
    if (!Trim(line).empty()) items.emplace_back(Trim(line));
  }
  if (items.empty()) return Fail(ErrorCode::kInvalid, "the input has no line to judge");
  return request;
}

std::string Summary(const JsonObject& reply) {
  const JsonObject& aggregate = GetObject(reply, "aggregate");
  std::vector<std::string> parts = {ToJson(aggregate.at("judged")) + " judged"};
  const JsonObject& counts = GetObject(aggregate, "counts");
  if (aggregate.contains("yes")) {
    parts.push_back(ToJson(aggregate.at("yes")) + " yes");
  } else if (aggregate.contains("top")) {
    for (const auto& [name, count] : counts) parts.push_back(ToJson(count) + " " + OneLine(name));
  }
  if (const auto mean = GetNumber(aggregate, "mean"))
    parts.push_back(fmt::format("mean {:.2f}", *mean));
  parts.push_back(fmt::format("{} in doubt", GetArray(aggregate, "low_confidence_indexes").size()));
  if (reply.at("failed") != 0) parts.push_back(ToJson(reply.at("failed")) + " failed");
  return Join(parts, ", ") + " (" + ShowCost(reply) + ")";
}

Result<int> JudgeMany(Invocation& invocation) {
  DISCERN_ASSIGN(const JsonObject request, RequestFrom(invocation.args));
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("judge_many", request));
  const std::vector<std::string> labels =
      GetStrings(request, request.contains("files") ? "files" : "items");
  std::string text;
  size_t index = 0;
  for (const Json& each : GetArray(reply, "results")) {
    const JsonObject& result = each.get_object();
    const std::string& label = labels[index++];
    const auto error = GetString(result, "error");
    text +=
        fmt::format("{}\t{}\n", error ? "failed" : ShowAnswer(GetObject(result, "answer")), label);
    if (error && !invocation.json && !error->starts_with("not sent")) {
      ShowNotice(fmt::format("{}: {}", OneLine(label, 40), *error));
    }
  }
  invocation.Print(reply, text);
  if (!invocation.json) ShowNotice(Summary(reply));
  return reply.at("failed") == 0 ? 0 : 1;
}

const Registered<Verb> kJudgeMany({
    .name = "judge-many",
    .summary = "Ask a judge one question of many lines or files",
    .details =
        R"(Prints an answer, a tab and the item on each line, in order; the totals go to standard error.
The status is 1 if some items failed. Answers are cached, so a second run sends only those.

Examples:
  git log --format=%s | discern judge-many "Is this commit a bug fix?"
  discern judge-many "How clear is this page?" docs/*.md -l confusing -l passable -l clear)",
    .options = WithQuestionOptions({
        {"question", "The question, in quotes", Takes::kText, true},
        {"files", "Files to judge whole (default: each line of standard input)", Takes::kList},
        {"--lines", "A file whose lines are judged"},
        {"--context", "Text that the judge sees beside every item"},
        {"-j,--concurrency", "Requests at a time, 1 to 32 (default 8)", Takes::kInteger},
    }),
    .run = JudgeMany,
});

}  // namespace
}  // namespace discern::cli
