#include "engine/activity.h"

#include "base/dates.h"

namespace discern::engine {
namespace {

using Counts = std::map<std::string, Count, std::less<>>;

struct Counters {
  std::mutex mutex;  // guards `by_project`
  std::map<std::string, Counts> by_project;
};

std::shared_ptr<Counters> CountersOf(Engine& engine) {
  return engine.services.Get<Counters>([] { return std::make_shared<Counters>(); }).value();
}

}  // namespace

void CountActivity(const Call& call, std::string_view counter, int64_t amount) {
  if (!IsFromHost(call)) return;
  const auto counters = CountersOf(call.engine);
  const std::lock_guard lock(counters->mutex);
  Count& count = counters->by_project[call.project->root.native()][std::string(counter)];
  count = {count.total + amount, NowMs()};
}

void NoteServed(const Call& call, std::string_view operation) {
  CountActivity(call, fmt::format("served.{}", operation));
}

Result<Counts> ReadActivity(const Call& call) {
  const auto counters = CountersOf(call.engine);
  const std::lock_guard lock(counters->mutex);
  return counters->by_project[call.project->root.native()];
}

void FlushActivity(Engine& /*engine*/) {}

}  // namespace discern::engine
