#include "engine/activity.h"

#include <array>
#include <condition_variable>
#include <thread>

#include "base/dates.h"
#include "engine/services/store.h"
#include "secrets/scrubber.h"

namespace discern::engine {
namespace {

constexpr std::array<secrets::Literal, 1> kSteps = {R"(
  CREATE TABLE activity(project TEXT, counter TEXT, total INTEGER NOT NULL, last INTEGER NOT NULL,
                        PRIMARY KEY(project, counter)) WITHOUT ROWID)"};
constexpr store::Schema kSchema = {"activity", kSteps};

constexpr Milliseconds kWriteDelay{1000};

// Gathers counts and writes them behind, so that masking never waits for the disk.
class Counters {
 public:
  explicit Counters(const Path& file)
      : database_(file, store::Durability::kState),
        writer_([this](const std::stop_token& stop) { WriteBehind(stop); }) {}

  void Add(const Path& root, std::string_view counter, int64_t amount) {
    const std::lock_guard lock(mutex_);
    Count& count = unwritten_[{root, std::string(counter)}];
    count = {count.total + amount, NowMs()};
    changed_.notify_one();
  }

  Status Flush() {
    const std::lock_guard writing(write_mutex_);
    std::unique_lock lock(mutex_);
    const auto counts = std::exchange(unwritten_, {});
    lock.unlock();
    if (counts.empty()) return {};
    DISCERN_TRY(database_.Migrate(kSchema));
    return database_.Transaction([&]() -> Status {
      for (const auto& [key, count] : counts) {
        DISCERN_TRY(database_.Execute(
            "INSERT INTO activity VALUES(?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET total = total + excluded.total, last = max(last, excluded.last)",
            {ProjectKey(key.first), scrubber_.Scrub(key.second), count.total, count.last_ms}));
      }
      return {};
    });
  }

  Result<Counts> Read(const Path& root) {
    DISCERN_TRY(Flush());
    DISCERN_TRY(database_.Migrate(kSchema));
    Counts counts;
    DISCERN_TRY(database_.Query("SELECT counter, total, last FROM activity WHERE project = ?",
                                {ProjectKey(root)}, [&](const store::Row& row) {
                                  counts[std::string(row.Text(0))] = {row.Integer(1),
                                                                      row.Integer(2)};
                                }));
    return counts;
  }

 private:
  void WriteBehind(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !unwritten_.empty(); })) {
      lock.unlock();
      std::ignore = Deadline(stop).Sleep(kWriteDelay);
      // `status` reports a store that fails, when it reads the counts.
      std::ignore = Flush();
      lock.lock();
    }
  }

  store::Database database_;  // its own connection, as the engine's may be destroyed first
  const secrets::Scrubber scrubber_;
  std::mutex write_mutex_;  // so that a reader sees what another thread is flushing
  std::mutex mutex_;        // guards `unwritten_`
  std::condition_variable_any changed_;
  std::map<std::pair<Path, std::string>, Count> unwritten_;
  std::jthread writer_;  // last, so that it writes what is left before the rest is destroyed
};

Counters& CountersOf(Engine& engine) {
  const auto make = [&] { return std::make_shared<Counters>(StateDatabase(engine).path()); };
  return *engine.services.Get<Counters>(make).value();
}

}  // namespace

void CountActivity(const Call& call, std::string_view counter, int64_t amount) {
  if (IsFromHost(call)) CountersOf(call.engine).Add(call.project->root, counter, amount);
}

void NoteServed(const Call& call, std::string_view operation) {
  CountActivity(call, fmt::format("served.{}", operation));
}

Result<Counts> ReadActivity(const Call& call) {
  return CountersOf(call.engine).Read(call.project->root);
}

void FlushActivity(Engine& engine) { std::ignore = CountersOf(engine).Flush(); }

secrets::Scrubbed ProjectKey(const Path& root) {
  return secrets::Scrubbed::Digest(root.native(), 16);
}

}  // namespace discern::engine
