#include "base/strings.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "engine/lab/execute.h"
#include "engine/lab/runs.h"
#include "engine/lab/steps.h"
#include "pipeline/evaluation.h"
#include "pipeline/questions.h"

namespace discern::cli {
namespace {

constexpr size_t kLargestFile = 256 * kMiB;

struct Pipeline {
  std::string name;
  JsonArray steps;
};

// A lab export, or a list of steps.
Result<std::vector<Pipeline>> ParsePipelines(const std::string& name, std::string_view text) {
  DISCERN_ASSIGN(const Json parsed, ParseJson(text));
  std::vector<Pipeline> pipelines;
  if (const JsonArray* steps = parsed.if_array()) {
    DISCERN_TRY(engine::lab::CheckSteps(*steps));
    pipelines.push_back({name, *steps});
    return pipelines;
  }
  DISCERN_ASSIGN(const auto runs, engine::lab::ParseRuns(text));
  for (const JsonObject& run : runs) {
    pipelines.push_back({std::string(*GetString(run, "name")), engine::lab::StepsOf(run)});
  }
  return pipelines;
}

Result<std::vector<Pipeline>> ChoosePipelines(const Invocation& invocation) {
  std::vector<Pipeline> chosen;
  for (const std::string& file : GetStrings(invocation.args, "pipeline")) {
    DISCERN_ASSIGN(const std::string text, ReadInput(file, kLargestFile));
    const auto pipelines = ParsePipelines(Path(file).stem(), text);
    if (!pipelines) return Fail(ErrorCode::kInvalid, "{}: {}", file, pipelines.error().message);
    chosen.insert(chosen.end(), pipelines->begin(), pipelines->end());
  }
  if (chosen.empty()) {
    chosen.push_back({"as configured", engine::lab::ConfiguredSteps(invocation.call.config())});
  }
  const auto folder = GetString(invocation.args, "in");
  const auto budget = GetInteger(invocation.args, "budget");
  for (Pipeline& pipeline : chosen) {
    for (Json& each : pipeline.steps) {
      JsonObject& step = each.get_object();
      if (budget && GetString(step, "stage") == "trim") step["budget"] = *budget;
      if (!folder || GetString(step, "stage") != "search") continue;
      step["provider"] = "folder";
      step["folder"] = *folder;
    }
    DISCERN_TRY(engine::lab::CheckSteps(pipeline.steps));
  }
  return chosen;
}

std::string Render(const JsonObject& report, bool with_misses) {
  const auto share = [&](std::string_view name) {
    const auto percent = [&](const char* end) {
      return 100 * *GetNumber(GetObject(report, name), end);
    };
    return fmt::format("{:5.1f}%  (95% interval {:.1f} to {:.1f})", percent("value"),
                       percent("low"), percent("high"));
  };
  std::vector<std::string> fates;
  for (const auto& [fate, count] : GetObject(report, "fates")) {
    fates.push_back(fmt::format("{} {}", ToJson(count), std::string_view(fate)));
  }
  std::string text = fmt::format(
      "{}: {}\n  answers kept  {}\n  text kept     {}\n  median time   {:.0f} ms, ${:.4f} in all\n",
      OneLine(*GetString(report, "name")), Join(fates, ", "), share("answersKept"),
      share("textKept"), *GetNumber(report, "medianMs"), *GetNumber(report, "cost"));
  for (const Json& each : GetArray(report, "outcomes")) {
    const auto field = [&](const char* name) {
      return OneLine(GetString(each.get_object(), name).value_or(""));
    };
    if (field("fate") == "kept" || !(with_misses || field("fate") == "failed")) continue;
    text += fmt::format("  {}, {}: {}\n", field("id"), field("fate"), field("query"));
    for (const char* name : {"reason", "url", "passage"}) {
      if (!field(name).empty()) text += fmt::format("      {}\n", field(name));
    }
  }
  return text;
}

Result<int> Eval(Invocation& invocation) {
  const std::string_view file = *GetString(invocation.args, "questions");
  DISCERN_ASSIGN(const std::string bytes, ReadInput(file, kLargestFile));
  const auto questions = pipeline::ParseQuestionFile(bytes);
  if (!questions) return Fail(questions.error().code, "{}: {}", file, questions.error().message);
  DISCERN_ASSIGN(const std::vector<Pipeline> pipelines, ChoosePipelines(invocation));

  JsonArray reports;
  std::string text;
  bool any_failed = false;
  for (const auto& [name, steps] : pipelines) {
    JsonArray outcomes;
    for (const Json& question : *questions) {
      DISCERN_ASSIGN(JsonObject outcome,
                     engine::lab::Evaluate(invocation.call, steps, question.get_object()));
      outcomes.emplace_back(std::move(outcome));
      invocation.call.progress(OneLine(name, 40), outcomes.size(), questions->size());
    }
    JsonObject report = pipeline::SummarizeOutcomes(outcomes);
    if (GetNumber(report, "failed") == GetNumber(report, "questions")) {
      return Fail(ErrorCode::kUnavailable, "{}: every question failed: {}", OneLine(name),
                  *GetString(outcomes.front().get_object(), "reason"));
    }
    any_failed = any_failed || GetNumber(report, "failed") > 0;
    report["name"] = name;
    report["outcomes"] = std::move(outcomes);
    text += Render(report, GetBool(invocation.args, "misses") == true || invocation.trace);
    reports.emplace_back(std::move(report));
  }
  invocation.Print({{"pipelines", std::move(reports)}}, text);
  return any_failed ? 1 : 0;
}

const Registered<Verb> kEval({
    .name = "eval",
    .summary = "Measure how many expected answers survive a pipeline, and how much text",
    .details =
        R"(The file is CSV with the columns `question` and `answer`, or JSON Lines of {query, answers, results?}.
A question with `results` is not searched for. The exit status is 1 if a stage failed for some.

Examples:
  discern eval examples/questions.csv --in examples/site --misses
  discern eval questions.jsonl --pipeline runs.json)",
    .options = {{"questions", "The file of questions, or - for standard input", Takes::kText, true},
                {"--pipeline",
                 "Runs exported from the lab, or a JSON list of steps (default: as configured)",
                 Takes::kList},
                {"--in", "Search this folder"},
                {"--budget", "The most characters that trim keeps", Takes::kInteger},
                {"--misses", "Show where each lost answer went", Takes::kNothing}},
    .run = Eval,
});

}  // namespace
}  // namespace discern::cli
