#include "judge/health.h"

#include <algorithm>

namespace discern::judge {
namespace {

constexpr int kOutagesUntilDown = 3;
constexpr int kProbes = 16;
constexpr Milliseconds kLongestWait = std::chrono::minutes(5);

bool IsOutage(const Status& outcome) {
  return !outcome && (outcome.error().code == ErrorCode::kUnavailable ||
                      outcome.error().code == ErrorCode::kTimeout);
}

}  // namespace

void Health::CheckInBackground() {
  const std::lock_guard lock(mutex_);
  if (!last_) StartProbing(Milliseconds::zero());
}

void Health::Record(const Status& outcome) {
  const std::lock_guard lock(mutex_);
  // These say nothing of the judge.
  if (!outcome && (outcome.error().code == ErrorCode::kCancelled ||
                   outcome.error().code == ErrorCode::kTooLarge)) {
    return;
  }
  Note(outcome);
  if (outages_ >= kOutagesUntilDown) StartProbing(first_wait_);
}

bool Health::IsDown() const {
  const std::lock_guard lock(mutex_);
  return outages_ >= kOutagesUntilDown;
}

JsonObject Health::Describe() const {
  const std::lock_guard lock(mutex_);
  JsonObject described{{"state", last_ ? "ok" : "unchecked"}};
  if (last_ && !*last_) {
    described["state"] = outages_ >= kOutagesUntilDown ? "down" : "failing";
    described["problem"] = last_->error().message;
  }
  return described;
}

// This and StartProbing need the lock held.
void Health::Note(const Status& outcome) {
  last_ = outcome;
  outages_ = IsOutage(outcome) ? std::min(outages_ + 1, kOutagesUntilDown) : 0;
}

void Health::StartProbing(Milliseconds wait) {
  if (!probe_ || std::exchange(probes_left_, kProbes) > 0) return;
  prober_ = std::jthread(
      [this, wait](std::stop_token stop) { KeepProbing(Deadline(std::move(stop)), wait); });
}

void Health::KeepProbing(const Deadline& lifetime, Milliseconds wait) {
  while (lifetime.Sleep(wait)) {
    std::unique_lock lock(mutex_);
    if (!last_ || IsOutage(*last_)) {
      lock.unlock();
      const Status outcome = probe_(lifetime);
      lock.lock();
      Note(outcome);
    }
    probes_left_ = IsOutage(*last_) ? probes_left_ - 1 : 0;
    if (probes_left_ == 0) return;
    wait = std::clamp(wait * 2, first_wait_, kLongestWait);
  }
}

}  // namespace discern::judge
