#pragma once

#include <chrono>
#include <stop_token>
#include <string_view>

#include "base/result.h"

namespace discern {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

// When work must stop: at a time, or as soon as its caller cancels. Cheap to copy, and safe to
// share between threads. The default never expires.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(std::stop_token cancel) : cancel_(std::move(cancel)) {}
  static Deadline After(Milliseconds limit) { return Deadline().Within(limit); }

  // This deadline, brought forward to at most `limit` from now.
  [[nodiscard]] Deadline Within(Milliseconds limit) const;

  [[nodiscard]] bool Cancelled() const { return cancel_.stop_requested(); }
  [[nodiscard]] bool Expired() const { return Cancelled() || Clock::now() >= end_; }
  // Zero once expired, and at most a day, so that it fits any timeout argument.
  [[nodiscard]] Milliseconds Remaining() const;
  [[nodiscard]] const std::stop_token& cancel_token() const { return cancel_; }

  // Once expired, fails with "<activity> timed out" or "<activity> was cancelled".
  [[nodiscard]] Status Check(std::string_view activity) const;
  // Waits for `duration`; returns false, early, if the deadline expires first.
  [[nodiscard]] bool Sleep(Milliseconds duration) const;

 private:
  Clock::time_point end_ = Clock::time_point::max();
  std::stop_token cancel_;
};

class Stopwatch {
 public:
  [[nodiscard]] double ElapsedMs() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace discern
