#include "engine/lab/execute.h"
#include "engine/lab/steps.h"
#include "engine/operation.h"
#include "pipeline/evaluation.h"
#include "pipeline/questions.h"

// In three parts, so that a caller can show progress, and stop with what it has.
namespace discern::engine {
namespace {

Result<JsonObject> ReadQuestions(Call& /*call*/, const JsonObject& request) {
  JsonObject reply;
  DISCERN_ASSIGN(reply["questions"], pipeline::ParseQuestionFile(*GetString(request, "text")));
  return reply;
}

Result<JsonObject> EvaluateOne(Call& call, const JsonObject& request) {
  DISCERN_TRY(lab::CheckSteps(GetArray(request, "steps")));
  return lab::Evaluate(call, GetArray(request, "steps"), GetObject(request, "question"));
}

Result<JsonObject> Summarize(Call& /*call*/, const JsonObject& request) {
  return pipeline::SummarizeOutcomes(GetArray(request, "outcomes"));
}

const Registered<Operation> kQuestions({
    .name = "eval_questions",
    .description = "Read questions with expected answers, from JSON Lines or CSV.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["text"],
      "properties": {"text": {"type": "string"}}})",
    .offered = kCli | kHttp,
    .handler = ReadQuestions,
});

const Registered<Operation> kOne({
    .name = "eval_question",
    .description = "Run pipeline steps on one question, and tell whether its answer survived.",
    .schema =
        R"({"type": "object", "additionalProperties": false, "required": ["steps", "question"],
      "properties": {"steps": {"type": "array"}, "question": {"type": "object"}}})",
    .offered = kCli | kHttp,
    .handler = EvaluateOne,
});

const Registered<Operation> kSummary({
    .name = "eval_summary",
    .description = "Sum up the outcomes of eval_question, with 95% intervals.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["outcomes"],
      "properties": {"outcomes": {"type": "array", "items": {"type": "object"}}}})",
    .offered = kCli | kHttp,
    .handler = Summarize,
});

}  // namespace
}  // namespace discern::engine
