#include "route/hosted_judge.h"

namespace discern::route {
namespace {

constexpr size_t kMessageChars = 500;
constexpr size_t kRecentChars = 2500;

std::string_view Describe(Stance stance) {
  switch (stance) {
    case Stance::kReview:
      return "Correctness comes first: a stronger model, unless the task is trivial.";
    case Stance::kPlan:
      return "The strongest reasoning and the widest context, whatever the price.";
    case Stance::kExplore:
      return "The cheapest model that searches and reads reliably.";
    case Stance::kDefault:
      break;
  }
  return "The cheapest model that can do the work well, however short the request is.";
}

std::string Describe(const Model& model, const Inquiry& inquiry) {
  std::string facts =
      fmt::format("strength {} of {}",
                  std::ranges::find(inquiry.candidates, &model) - inquiry.candidates.begin() + 1,
                  inquiry.candidates.size());
  if (model.priced) {
    facts += fmt::format("; ${} in and ${} out per million tokens", model.prices.input,
                         model.prices.output);
  }
  if (model.context > 0) facts += fmt::format("; holds {:.0f} tokens", model.context);
  if (&model == inquiry.current) facts += "; in use now";
  for (const Candidate& candidate : inquiry.entry->candidates) {
    if (candidate.id == model.id && !candidate.label.empty()) facts += "; " + candidate.label;
  }
  return facts;
}

JsonObject StateOf(const Task& task, size_t max_chars) {
  JsonArray recent;
  size_t used = 0;
  for (size_t i = task.recent.size(); i-- > 0 && used < kRecentChars;) {
    const std::string text = Ends(task.recent[i].text, kMessageChars);
    used += text.size();
    const JsonObject message{{"role", task.recent[i].from_user ? "user" : "assistant"},
                             {"text", text}};
    recent.insert(recent.begin(), message);
  }
  return {{"recent", std::move(recent)}, {"prompt", Ends(task.prompt, max_chars)}};
}

double DifficultyOf(const judge::Answer& answer, Level level) {
  double rank = answer.probabilities.empty() ? Rank(level) : 0;
  for (size_t i = 0; i < answer.probabilities.size(); ++i) {
    rank += static_cast<double>(i) * answer.probabilities[i];
  }
  return std::min(1.0, rank / (kJudgedLevels - 1));
}

}  // namespace

Result<Assessment> AssessHosted(judge::Judge& judge, const judge::CheckTable& checks,
                                const Task& task, const Inquiry& inquiry, size_t max_chars,
                                const Deadline& deadline) {
  const judge::Check& stakes = *checks.Find("high_stakes");
  JsonObject state = StateOf(task, max_chars);
  std::vector questions = {stakes.question};
  if (inquiry.effort) questions.push_back(checks.Find("reasoning_effort")->question);
  const bool asks_model = inquiry.candidates.size() > 1;
  if (asks_model) {
    state["stance"] = inquiry.criteria.empty() ? Describe(inquiry.stance) : inquiry.criteria;
    questions.push_back(checks.Find("route")->question);
    JsonObject& options = questions.back().criteria.emplace_object();
    for (const Model* model : inquiry.candidates) options[model->id] = Describe(*model, inquiry);
  }
  DISCERN_ASSIGN(const judge::Judgment judgment, judge.Ask(state, questions, deadline));

  Assessment assessment{.stakes = judgment.answers.front().value,
                        .stakes_bar = stakes.BoundsFor(judge::kHostedJudge).min.value_or(1),
                        .judge = judgment.model};
  if (inquiry.effort) {
    const judge::Answer& answer = judgment.answers[1];
    const auto level = ParseLevel(answer.choice);
    assessment.level = level.value_or(Level::kMedium);
    assessment.confidence = level ? answer.confidence : 0;
    assessment.difficulty = DifficultyOf(answer, assessment.level);
  }
  for (const Model* model : inquiry.candidates) {
    if (!asks_model || model->id != judgment.answers.back().choice) continue;
    assessment.model = model;
    assessment.model_confidence = judgment.answers.back().confidence;
  }
  return assessment;
}

}  // namespace discern::route
