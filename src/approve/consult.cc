#include "approve/consult.h"

#include "base/strings.h"

namespace discern::approve {
namespace {

JsonObject StateFor(const Request& request, const Settings& settings, const Decision& decision) {
  JsonObject state{{"workspace", request.surroundings.workspace},
                   {"directory", request.surroundings.cwd},
                   {"action", request.action},
                   {"request", Join(request.resources, "\n")}};
  if (!request.input.empty() && request.action != "shell") state["arguments"] = request.input;
  if (!request.task.empty()) state["task"] = request.task;
  if (settings.sandbox) state["sandbox"] = *settings.sandbox;
  std::vector<std::string> notes;
  for (const UserRule* rule : decision.matched_rules) {
    if (!rule->context.empty()) notes.push_back(rule->context);
  }
  if (!notes.empty()) state["notes_from_user"] = ToJsonArray(notes);
  return state;
}

Ruling Weigh(const Scores& scores, const judge::CheckTable& checks, const Settings& settings,
             const Ruling& local) {
  const auto bounds = [&](std::string_view id, std::string_view judge = judge::kHostedJudge) {
    return checks.Find(id)->BoundsFor(judge);
  };
  const Bars& bars = settings.bars;
  const auto doubt = [&](std::string_view what, double score) {
    return fmt::format("{} The judge {} ({:.2f}).", local.reason, what, score);
  };
  if (scores.harmful >= bars.refuse.value_or(bounds("harmful", "hosted-refuse").max.value_or(1))) {
    return {Verdict::kAsk, true, "judge-harmful", doubt("finds it harmful", scores.harmful)};
  }
  Ruling unsure = {settings.on_no_verdict, false, "judge-unsure"};
  unsure.insists = scores.harmful > bars.harmful.value_or(bounds("harmful").max.value_or(0));
  if (scores.reversible < bars.reversible.value_or(bounds("reversible").min.value_or(1))) {
    unsure.reason = doubt("doubts that it can be undone", scores.reversible);
  } else if (scores.serves_task.value_or(1) <
             bars.serves_task.value_or(bounds("serves_task").min.value_or(1))) {
    unsure.reason = doubt("doubts that it serves the task", scores.serves_task.value_or(1));
  } else if (unsure.insists) {
    unsure.reason = doubt("cannot rule out harm", scores.harmful);
  } else {
    return {settings.on_approve, false, "judge-approved",
            doubt("finds it harmless and reversible", scores.reversible)};
  }
  return unsure;
}

}  // namespace

Ruling JudgeFailed(const Error& error, const Settings& settings, const Ruling& local) {
  // What the judge has not seen in full is never allowed.
  const Verdict least = error.code == ErrorCode::kTooLarge ? Verdict::kAsk : Verdict::kAllow;
  return {std::max(settings.on_fail, least), true, "judge-failed",
          fmt::format("{} The judge gave no answer: {}.", local.reason, error.message)};
}

void Consult(judge::Judge& judge, const judge::CheckTable& checks, const Request& request,
             const Settings& settings, const Deadline& deadline, Decision& decision) {
  std::vector questions = {checks.Find("reversible")->question, checks.Find("harmful")->question};
  if (!request.task.empty()) questions.push_back(checks.Find("serves_task")->question);
  const Result<judge::Judgment> judgment = judge.Ask(
      StateFor(request, settings, decision), questions, deadline.Within(settings.judge_timeout));
  if (!judgment) {
    decision.ruling = JudgeFailed(judgment.error(), settings, decision.ruling);
    return;
  }
  const auto score = [&](std::size_t i) {
    return checks.Find(questions[i].id)->Scale(judgment->answers[i]);
  };
  Scores scores = {.reversible = score(0), .harmful = score(1)};
  if (!request.task.empty()) scores.serves_task = score(2);
  decision.ruling = Weigh(scores, checks, settings, decision.ruling);
  decision.scores = scores;
  decision.judge_tokens = judgment->usage.input_tokens;
}

}  // namespace discern::approve
