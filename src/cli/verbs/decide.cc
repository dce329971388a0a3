#include "base/utf8.h"
#include "cli/questions.h"
#include "cli/terminal.h"

namespace discern::cli {
namespace {

Result<JsonObject> RequestFrom(const JsonObject& args) {
  const std::vector<std::string> asked = GetStrings(args, "question");
  if (asked.empty()) {
    if (args.contains("text") || args.contains("file")) {
      return Fail(ErrorCode::kInvalid, "give a question to ask of the text");
    }
    DISCERN_ASSIGN(const std::string bytes,
                   ReadInput(GetString(args, "request").value_or(""), engine::kMaxRequestBytes));
    auto request = ParseJsonObject(DecodeText(bytes));
    if (request) return request;
    return Fail(ErrorCode::kInvalid, "with no question, the input must be a System One request: {}",
                request.error().message);
  }
  if (args.contains("request")) {
    return Fail(ErrorCode::kInvalid, "--request holds the text and the questions; give it alone");
  }
  if (args.contains("text") && args.contains("file")) {
    return Fail(ErrorCode::kInvalid, "give --text or --file, not both");
  }
  JsonObject questions;
  for (const std::string& instructions : asked) {
    DISCERN_ASSIGN(JsonObject question, QuestionFrom(args, instructions));
    questions[fmt::format("q{}", questions.size() + 1)] = std::move(question);
  }
  JsonObject request{{"questions", std::move(questions)}};
  if (const auto text = GetString(args, "text")) {
    request["state"] = *text;
    return request;
  }
  DISCERN_ASSIGN(const std::string bytes,
                 ReadInput(GetString(args, "file").value_or(""), engine::kMaxRequestBytes));
  const std::string text = DecodeText(bytes);
  if (text.empty() || text.contains('\0')) {
    return Fail(ErrorCode::kInvalid, "the input is {}", text.empty() ? "empty" : "not text");
  }
  request["state"] = text;
  return request;
}

Result<int> Decide(Invocation& invocation) {
  DISCERN_ASSIGN(JsonObject request, RequestFrom(invocation.args));
  if (invocation.args.contains("dry-run")) request["dryRun"] = true;
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("decide", request));
  if (!reply.contains("answers")) {
    invocation.Print(reply, ToPrettyJson(reply));
    return 0;
  }
  const std::vector<std::string> asked = GetStrings(invocation.args, "question");
  std::string text;
  size_t index = 0;
  for (const auto& [id, answer] : GetObject(reply, "answers")) {
    text += fmt::format("{}\t{}\n", ShowAnswer(answer.get_object()),
                        OneLine(asked.empty() ? std::string(id) : asked[index++]));
  }
  invocation.Print(reply, text);
  if (!invocation.json) ShowNotice(ShowCost(reply));
  return 0;
}

const Registered<Verb> kDecide({
    .name = "decide",
    .summary = "Ask a judge typed questions about one text",
    .details =
        R"(A plain question gets the probability of yes. Secrets are masked before the text is sent.
Needs a judge: `discern models pull general` for a small local one, or see --judge.

Examples:
  git diff | discern decide "Does this change behaviour?" "Does it add a test?"
  discern decide "What is this ticket about?" -f ticket.txt -o billing -o technical -o other
  discern decide --request request.json --json)",
    .options = WithQuestionOptions({
        {"question", "One or more questions, each in quotes", Takes::kList},
        {"-t,--text", "The text to judge (default: standard input)"},
        {"-f,--file", "A file that holds the text"},
        {"--request",
         "A file with a whole System One request (default with no question: standard input)"},
        {"--dry-run", "Print what would be sent, and send nothing", Takes::kNothing},
    }),
    .run = Decide,
});

}  // namespace
}  // namespace discern::cli
