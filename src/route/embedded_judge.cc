#include "route/embedded_judge.h"

#include <cmath>
#include <numeric>

#include "route/reading.h"

namespace discern::route {
namespace {

constexpr double kFollowUpBar = 0.5;
// Too little effort costs more than too much, so the lowest two levels need this probability.
constexpr double kEasyBar = 0.6;
// How many of the user's earlier messages are tried in search of one that stands by itself.
constexpr int kMaxLookBack = 4;

// The probability of being within one level, scaled so that a blind guess has 0.
double ConfidenceIn(const Reading& reading, Level level) {
  const int first = std::max(Rank(level) - 1, 0);
  const int last = std::min(Rank(level) + 1, kJudgedLevels - 1);
  const double near =
      std::accumulate(reading.levels.begin() + first, reading.levels.begin() + last + 1, 0.0);
  const double chance = static_cast<double>(last - first + 1) / kJudgedLevels;
  return std::max(0.0, (near - chance) / (1 - chance));
}

Reading Harder(const Reading& a, const Reading& b) {
  Reading harder = a.score >= b.score ? a : b;
  harder.stakes = std::max(a.stakes, b.stakes);
  return harder;
}

// The work that a reply such as "ok do it" refers to: what the assistant last said, and the request
// that led to it.
Result<std::optional<Reading>> ReadReferredWork(const model::Encoder& encoder, const Task& task,
                                                const Deadline& deadline) {
  std::optional<Reading> request;
  int tries = 0;
  for (size_t i = task.recent.size(); i-- > 0 && !request && tries < kMaxLookBack;) {
    if (!task.recent[i].from_user) continue;
    ++tries;
    DISCERN_ASSIGN(const Reading earlier, Read(encoder, task.recent[i].text, deadline));
    if (earlier.follow_up < kFollowUpBar) request = earlier;
  }
  if (task.recent.empty() || task.recent.back().from_user) return request;
  const std::string& said = task.recent.back().text;
  DISCERN_ASSIGN(const Reading answer, Read(encoder, said, deadline));
  if (!request) return answer;
  // An offer names the next piece of work, which may be smaller than the one before it.
  if (MakesOffer(said)) request->score = std::midpoint(request->score, answer.score);
  return Harder(answer, *request);
}

}  // namespace

Result<Assessment> AssessEmbedded(const model::Encoder& encoder, const judge::CheckTable& checks,
                                  const Task& task, const Deadline& deadline) {
  DISCERN_ASSIGN(Reading reading, Read(encoder, task.prompt, deadline));
  Assessment assessment{
      .stakes_bar = checks.Find("high_stakes")->BoundsFor(judge::kLocalJudge).min.value_or(1),
      .judge = "embedded"};
  if (reading.follow_up >= kFollowUpBar) {
    DISCERN_ASSIGN(const auto referred, ReadReferredWork(encoder, task, deadline));
    if (referred) reading = Harder(*referred, reading);
    assessment.follows_up = referred.has_value();
    reading.legible = reading.legible && referred;
  }
  constexpr double kTop = kJudgedLevels - 1;
  const double score = std::clamp(reading.score, 0.0, kTop);
  assessment.level = LevelAt(static_cast<int>(std::lround(score)));
  if (reading.levels[0] + reading.levels[1] < kEasyBar) {
    assessment.level = std::max(assessment.level, Level::kMedium);
  }
  assessment.difficulty = score / kTop;
  assessment.confidence = reading.legible ? ConfidenceIn(reading, assessment.level) : 0;
  assessment.stakes = reading.stakes;
  return assessment;
}

}  // namespace discern::route
