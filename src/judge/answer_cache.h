#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "judge/judge.h"
#include "secrets/scrubber.h"
#include "store/database.h"

namespace discern::judge {

// Judgments by the digest of their request. It holds numbers and model names, never judged text or
// wording. Best effort: a failing store only causes misses. Safe to use from several threads and
// processes.
class AnswerCache {
 public:
  struct Limits {
    int64_t max_bytes = int64_t{32} << 20U;  // the oldest answers go first
    Milliseconds max_age = std::chrono::days(7);
  };

  struct Key {
    secrets::Scrubbed asked;    // the digest of the endpoint and the model's name as it is sent
    secrets::Scrubbed request;  // the digest of those, the state and the questions
  };

  AnswerCache(store::Database& database, Limits limits) : database_(database), limits_(limits) {}

  // The stored judgment, or what `ask` gives, which is stored if it is no error. Callers that come
  // with the same key meanwhile wait for that outcome. An answer is not used once its alias has
  // been seen to stand for another version.
  Result<Judgment> GetOrAsk(const Key& key, std::span<const Question> questions,
                            const Deadline& deadline, const std::function<Result<Judgment>()>& ask);

  Status Clear();
  // {entries}, and this process's {hits, misses}
  Result<JsonObject> Describe();

 private:
  std::optional<Judgment> Load(const Key& key, std::span<const Question> questions);
  Status Save(const Key& key, std::span<const Question> questions, const Judgment& judgment);
  Status Prune();

  store::Database& database_;
  const Limits limits_;
  std::atomic<int64_t> hits_ = 0;
  std::atomic<int64_t> misses_ = 0;
  std::mutex mutex_;  // guards `in_flight_`
  std::map<std::string, std::shared_future<Result<Judgment>>> in_flight_;
};

}  // namespace discern::judge
