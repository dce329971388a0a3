#include "base/workers.h"

namespace discern {

void Workers::Start(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  if (++unfinished_ > threads_.size()) {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
  queued_.notify_one();
}

bool Workers::AwaitIdle(Milliseconds limit) {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, limit, [this] { return unfinished_ == 0; });
}

void Workers::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (queued_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    --unfinished_;
    finished_.notify_all();
  }
}

}  // namespace discern
