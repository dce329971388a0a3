#include "judge/many.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/parallel.h"

namespace discern::judge {
namespace {

constexpr int kFailuresUntilGivingUp = 16;
// For a noul, a probability between 0.15 and 0.85.
constexpr double kLowConfidence = 0.7 - 1e-9;

}  // namespace

std::vector<Result<Judgment>> AskOfEach(Judge& judge, size_t count,
                                        const std::function<Result<Json>(size_t)>& state_of,
                                        const Question& question, const ManyOptions& options,
                                        const Deadline& deadline) {
  std::vector<Result<Judgment>> outcomes(count);
  std::mutex mutex;  // guards the three below
  size_t done = 0;
  int failures = 0;
  Status going;

  const auto ask = [&](size_t i) -> Result<Judgment> {
    DISCERN_TRY(deadline.Check("the judgment"));
    if (const std::lock_guard lock(mutex); !going) return std::unexpected(going.error());
    DISCERN_ASSIGN(const Json state, state_of(i));
    auto outcome = judge.Ask(state, std::span(&question, 1), deadline);
    const std::lock_guard lock(mutex);
    if (outcome) {
      failures = 0;
    } else if (outcome.error().code != ErrorCode::kTooLarge &&
               ++failures == kFailuresUntilGivingUp) {
      going = Fail(outcome.error().code, "not sent, because {}", outcome.error().message);
    }
    return outcome;
  };
  ParallelFor(count, options.concurrency, [&](size_t i) {
    outcomes[i] = ask(i);
    const std::lock_guard lock(mutex);
    if (options.progress) options.progress(++done);
  });
  return outcomes;
}

JsonObject Aggregate(const Question& question, std::span<const Result<Judgment>> outcomes) {
  const std::vector<std::string> names = question.Outcomes();
  std::vector<size_t> counts(names.size());
  std::vector<double> values;
  JsonArray doubtful;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i]) continue;
    const Answer& answer = outcomes[i]->answers.front();
    values.push_back(answer.value);
    if (answer.confidence < kLowConfidence) doubtful.emplace_back(i);
    const std::string name = question.type == QuestionType::kScore
                                 ? std::to_string(std::lround(answer.value))
                                 : answer.choice;
    if (const auto found = std::ranges::find(names, name); found != names.end()) {
      ++counts[found - names.begin()];
    }
  }

  JsonObject aggregate{{"judged", values.size()}, {"low_confidence_indexes", std::move(doubtful)}};
  if (values.empty()) return aggregate;
  if (question.type == QuestionType::kChoice) {
    aggregate["top"] = names[std::ranges::max_element(counts) - counts.begin()];
  } else {
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    aggregate["mean"] = Rounded(sum / static_cast<double>(values.size()));
  }
  if (question.type == QuestionType::kNoul) {
    const size_t yes = std::ranges::count_if(values, [](double value) { return value >= 0.5; });
    aggregate["yes"] = yes;
    aggregate["no"] = values.size() - yes;
    return aggregate;
  }
  if (question.type == QuestionType::kScore) {
    aggregate["min"] = std::ranges::min(values);
    aggregate["max"] = std::ranges::max(values);
  }
  JsonObject& by_name = aggregate["counts"].emplace_object();
  for (size_t i = 0; i < names.size(); ++i) by_name[names[i]] = counts[i];
  return aggregate;
}

}  // namespace discern::judge
