#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/deadline.h"

namespace discern {

// Starts every job at once: on an idle thread if there is one, else on a new one. So a quick
// request never queues behind a slow one. Threads are kept, as inference has per-thread state.
class Workers {
 public:
  void Start(std::function<void()> job);
  // Returns false if a job is still running after `limit`.
  bool AwaitIdle(Milliseconds limit);

 private:
  void Work(const std::stop_token& stop);

  std::mutex mutex_;  // guards every member below
  std::condition_variable_any queued_;
  std::condition_variable finished_;
  std::deque<std::function<void()>> jobs_;
  size_t unfinished_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace discern
