#include "base/deadline.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace discern {

Deadline Deadline::Within(Milliseconds limit) const {
  Deadline sooner = *this;
  sooner.end_ = std::min<Clock::time_point>(end_, Clock::now() + limit);
  return sooner;
}

Milliseconds Deadline::Remaining() const {
  if (Cancelled()) return Milliseconds(0);
  return std::clamp<Milliseconds>(std::chrono::ceil<Milliseconds>(end_ - Clock::now()),
                                  Milliseconds(0), std::chrono::hours(24));
}

Status Deadline::Check(std::string_view activity) const {
  if (Cancelled()) return Fail(ErrorCode::kCancelled, "{} was cancelled", activity);
  if (Expired()) return Fail(ErrorCode::kTimeout, "{} timed out", activity);
  return {};
}

bool Deadline::Sleep(Milliseconds duration) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, cancel_, Within(duration).end_,
                                           [] { return false; });
  return !Expired();
}

}  // namespace discern
