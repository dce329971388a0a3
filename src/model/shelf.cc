#include "model/shelf.h"

#include <algorithm>

#include "model/kernels.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace discern::model {
namespace {

uint64_t Megabytes(uint64_t bytes) { return (bytes + 500'000) / 1'000'000; }

}  // namespace

Result<Shelf::Erased> Shelf::GetErased(const ModelSpec& spec, std::type_index type,
                                       const Borrower& borrower,
                                       const std::function<Result<Erased>()>& load) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_[{spec.name, type}];
  slot.last_used = Clock::now();
  if (slot.model) return slot.model;
  lock.unlock();

  if (!hub_.Has(spec)) DISCERN_TRY(Obtain(spec, borrower));
  const std::scoped_lock loading(slot.loading);
  lock.lock();
  if (slot.model) return slot.model;
  lock.unlock();
  DISCERN_TRY(hub_.Verify(spec, Hashing::kIfChanged));
  DISCERN_ASSIGN(Erased model, load());

  lock.lock();
  slot.model = model;
  slot.last_used = Clock::now();
  if (!unloader_.joinable()) {
    unloader_ = std::jthread([this](const std::stop_token& stop) { UnloadIdle(stop); });
  }
  loaded_.notify_one();
  return model;
}

Status Shelf::Obtain(const ModelSpec& spec, const Borrower& borrower) {
  DISCERN_TRY(hub_.MayDownload(spec));
  if (borrower.when_missing == WhenMissing::kFail) {
    return Fail(ErrorCode::kUnavailable, "the model {} is not on disk; run `discern models pull`",
                spec.name);
  }
  std::unique_lock lock(mutex_);
  const Fetch& fetch = fetches_[spec.name];
  if (fetch.failure && Clock::now() < fetch.failed_at + options_.retry_after) {
    return std::unexpected(*fetch.failure);
  }
  if (borrower.when_missing == WhenMissing::kWait) {
    lock.unlock();
    return Pull(spec, borrower);
  }
  if (!fetch.running) {
    const uint64_t bytes = StartDownloads(spec);
    if (!std::exchange(announced_, true)) {
      lock.unlock();
      borrower.notify(fmt::format(
          "downloading {} MB of models in the background; until then, words and rules decide",
          Megabytes(bytes)));
    }
  }
  return Fail(ErrorCode::kUnavailable, "the model {} is still being downloaded", spec.name);
}

uint64_t Shelf::StartDownloads(const ModelSpec& wanted) {
  uint64_t bytes = 0;
  const auto start = [&](const ModelSpec& spec) {
    if (std::exchange(fetches_[spec.name].running, true)) return;
    bytes += spec.Bytes();
    // Any thread that this replaces has cleared `running`, so it no longer needs the mutex.
    downloaders_[spec.name] = std::jthread([this, spec](const std::stop_token& stop) {
      std::ignore = Pull(spec, {.deadline = Deadline(stop)});
      const std::scoped_lock lock(mutex_);
      fetches_[spec.name].running = false;
    });
  };
  start(wanted);
  for (const ModelSpec& spec : Catalogue()) {
    if (wanted.is_default && spec.is_default && !hub_.Has(spec)) start(spec);
  }
  return bytes;
}

Status Shelf::Pull(const ModelSpec& spec, const Borrower& borrower) {
  const std::string activity = fmt::format("{} ({} MB)", spec.name, Megabytes(spec.Bytes()));
  bool started = false;
  const auto progress = [&](uint64_t done, uint64_t total) {
    if (done < total && !std::exchange(started, true)) borrower.notify("downloading " + activity);
    if (started) borrower.progress(activity, done, total);
  };
  Status pulled = hub_.Pull(spec, progress, borrower.deadline);
  const std::scoped_lock lock(mutex_);
  Fetch& fetch = fetches_[spec.name];
  fetch.failure.reset();
  if (!pulled && !borrower.deadline.Expired()) {
    fetch.failure = pulled.error();
    fetch.failed_at = Clock::now();
  }
  return pulled;
}

Shelf::State Shelf::StateOf(const ModelSpec& spec) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, slot] : slots_) {
    if (key.first == spec.name && slot.model) return {.name = "loaded"};
  }
  if (hub_.Has(spec)) return {.name = "on disk"};
  const auto found = fetches_.find(spec.name);
  const Fetch fetch = found == fetches_.end() ? Fetch() : found->second;
  if (fetch.running) return {.name = "downloading"};
  return {.name = "missing", .problem = fetch.failure ? fetch.failure->message : ""};
}

std::string_view Shelf::Arithmetic() const {
  return AvailableKernels(options_.encoder.precision).front()->name;
}

void Shelf::UnloadIdle(const std::stop_token& stop) {
  const auto holds_model = [](const auto& entry) { return entry.second.model != nullptr; };
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() &&
         loaded_.wait(lock, stop, [&] { return std::ranges::any_of(slots_, holds_model); })) {
    const Clock::time_point now = Clock::now();
    Clock::time_point next = now + options_.idle;
    [[maybe_unused]] bool unloaded = false;
    for (auto& [key, slot] : slots_) {
      if (!slot.model) continue;
      if (slot.model.use_count() > 1) slot.last_used = now;
      if (slot.last_used + options_.idle > now) {
        next = std::min(next, slot.last_used + options_.idle);
      } else {
        slot.model.reset();
        unloaded = true;
      }
    }
#ifdef __GLIBC__
    if (unloaded) malloc_trim(0);  // Or the allocator keeps the pages.
#endif
    loaded_.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace discern::model
