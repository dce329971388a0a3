#include "judge/answer_cache.h"

#include <algorithm>
#include <array>

#include "base/dates.h"

namespace discern::judge {
namespace {

// `upto` is the running total of the rows' sizes, so that the size limit is one range delete.
constexpr std::array<secrets::Literal, 1> kSteps = {R"(
  CREATE TABLE answers(
    upto INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, time_ms INTEGER NOT NULL,
    model TEXT NOT NULL, input_tokens INTEGER, output_tokens INTEGER, cost REAL, numbers BLOB);
  CREATE INDEX answers_by_time ON answers(time_ms);
  CREATE TABLE answer_models(asked TEXT PRIMARY KEY, model TEXT NOT NULL) WITHOUT ROWID;)"};
constexpr store::Schema kSchema = {"answers", kSteps};
constexpr size_t kRowOverheadBytes = 160;

// For each answer: value, confidence, the index of the choice, a count, that many probabilities.
std::vector<double> Pack(std::span<const Question> questions, const std::vector<Answer>& answers) {
  std::vector<double> numbers;
  for (size_t i = 0; i < answers.size(); ++i) {
    const Answer& answer = answers[i];
    const std::vector<std::string> outcomes = questions[i].Outcomes();
    const auto choice = std::ranges::find(outcomes, answer.choice) - outcomes.begin();
    numbers.insert(numbers.end(), {answer.value, answer.confidence, static_cast<double>(choice),
                                   static_cast<double>(answer.probabilities.size())});
    numbers.insert(numbers.end(), answer.probabilities.begin(), answer.probabilities.end());
  }
  return numbers;
}

std::optional<std::vector<Answer>> Unpack(std::span<const Question> questions,
                                          std::span<const double> numbers) {
  if (!std::ranges::all_of(numbers, [](double number) { return number >= 0 && number < 256; })) {
    return std::nullopt;
  }
  std::vector<Answer> answers;
  for (const Question& question : questions) {
    if (numbers.size() < 4) return std::nullopt;
    const std::vector<std::string> outcomes = question.Outcomes();
    const auto choice = static_cast<size_t>(numbers[2]);
    const auto count = static_cast<size_t>(numbers[3]);
    if ((count != 0 && count != outcomes.size()) || numbers.size() < 4 + count) return std::nullopt;
    const auto probabilities = numbers.subspan(4, count);
    answers.push_back({numbers[0], "", numbers[1], {probabilities.begin(), probabilities.end()}});
    if (question.type == QuestionType::kChoice) {
      if (choice >= outcomes.size()) return std::nullopt;
      answers.back().choice = outcomes[choice];
    }
    numbers = numbers.subspan(4 + count);
  }
  return answers;
}

}  // namespace

Result<Judgment> AnswerCache::GetOrAsk(const Key& key, std::span<const Question> questions,
                                       const Deadline& deadline,
                                       const std::function<Result<Judgment>()>& ask) {
  std::promise<Result<Judgment>> promise;
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto [flight, is_first] = in_flight_.try_emplace(key.request.str());
    if (is_first) {
      flight->second = promise.get_future().share();
      break;
    }
    const auto outcome = flight->second;
    lock.unlock();
    while (outcome.wait_for(Milliseconds(20)) != std::future_status::ready) {
      DISCERN_TRY(deadline.Check("the judgment"));
    }
    Result<Judgment> shared = outcome.get();
    if (shared) {
      ++hits_;
      shared->saved += std::exchange(shared->usage, {});
      return shared;
    }
    // The first caller's running out of time says nothing of this one's.
    const ErrorCode code = shared.error().code;
    if (code != ErrorCode::kCancelled && code != ErrorCode::kTimeout) return shared;
    DISCERN_TRY(deadline.Check("the judgment"));
  }

  Result<Judgment> judgment;
  try {
    if (auto stored = Load(key, questions)) {
      ++hits_;
      judgment = *std::move(stored);
    } else {
      ++misses_;
      judgment = ask();
      if (judgment) std::ignore = Save(key, questions, *judgment);
    }
  } catch (const std::exception& exception) {
    // Others wait on the promise, so it must be kept.
    judgment = Fail(ErrorCode::kInternal, "the judgment failed: {}", exception.what());
  }
  const std::lock_guard lock(mutex_);
  in_flight_.erase(key.request.str());
  promise.set_value(judgment);
  return judgment;
}

std::optional<Judgment> AnswerCache::Load(const Key& key, std::span<const Question> questions) {
  if (!database_.Migrate(kSchema)) return std::nullopt;
  std::optional<Judgment> judgment;
  std::ignore = database_.Query(
      "SELECT model, input_tokens, output_tokens, cost, numbers FROM answers "
      "WHERE request = ? AND time_ms > ? "
      "AND model = (SELECT model FROM answer_models WHERE asked = ?)",
      {key.request, NowMs() - limits_.max_age.count(), key.asked}, [&](const store::Row& row) {
        auto answers = Unpack(questions, row.Numbers<double>(4));
        if (!answers) return;
        judgment = {.answers = *std::move(answers),
                    .model = std::string(row.Text(0)),
                    .saved = {row.Integer(1), row.Integer(2), row.Real(3), 1}};
      });
  return judgment;
}

Status AnswerCache::Save(const Key& key, std::span<const Question> questions,
                         const Judgment& judgment) {
  const std::vector<double> numbers = Pack(questions, judgment.answers);
  const secrets::Scrubbed model = secrets::Scrubber().Scrub(judgment.model);
  const Usage& usage = judgment.usage;
  return database_.Transaction([&]() -> Status {
    DISCERN_TRY(database_.Migrate(kSchema));
    DISCERN_TRY(
        database_.Execute("INSERT OR REPLACE INTO answer_models VALUES(?, ?)", {key.asked, model}));
    DISCERN_TRY(database_.Execute(
        "INSERT OR REPLACE INTO answers "
        "VALUES(? + (SELECT coalesce(max(upto), 0) FROM answers), ?, ?, ?, ?, ?, ?, ?)",
        {kRowOverheadBytes + numbers.size() * sizeof(double), key.request, NowMs(), model,
         usage.input_tokens, usage.output_tokens, usage.cost,
         store::Parameter::Numbers<double>(numbers)}));
    return Prune();
  });
}

Status AnswerCache::Prune() {
  DISCERN_TRY(database_.Execute("DELETE FROM answers WHERE time_ms <= ?",
                                {NowMs() - limits_.max_age.count()}));
  DISCERN_TRY(
      database_.Execute("DELETE FROM answers WHERE upto <= (SELECT max(upto) FROM answers) - ?",
                        {limits_.max_bytes}));
  return {};
}

Status AnswerCache::Clear() {
  DISCERN_TRY(database_.Migrate(kSchema));
  DISCERN_TRY(database_.Execute("DELETE FROM answers"));
  return {};
}

Result<JsonObject> AnswerCache::Describe() {
  DISCERN_TRY(database_.Migrate(kSchema));
  DISCERN_ASSIGN(const int64_t entries,
                 database_.QueryInteger("SELECT count(*) FROM answers WHERE time_ms > ?",
                                        {NowMs() - limits_.max_age.count()}));
  return JsonObject{{"entries", entries}, {"hits", hits_.load()}, {"misses", misses_.load()}};
}

}  // namespace discern::judge
