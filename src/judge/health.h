#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/deadline.h"
#include "base/json.h"

namespace discern::judge {

// How one deployment has been answering. Safe to use from several threads.
//
// A judge that is down is never refused outright, so the first answer from it, to a caller or to
// the background probe, restores it.
class Health {
 public:
  using Probe = std::function<Status(const Deadline&)>;

  // While the judge is down, `probe` is tried after `first_wait`, then at doubling intervals, for
  // about an hour after the last failed call. Without a probe only calls restore it.
  explicit Health(Probe probe = {}, Milliseconds first_wait = Milliseconds(5000))
      : probe_(std::move(probe)), first_wait_(first_wait) {}

  // Probes now, in the background, unless something is known already.
  void CheckInBackground();

  void Record(const Status& outcome);

  // Whether the last calls all met an outage.
  [[nodiscard]] bool IsDown() const;
  // {state: unchecked | ok | failing | down, problem?}
  [[nodiscard]] JsonObject Describe() const;

 private:
  void Note(const Status& outcome);
  void StartProbing(Milliseconds wait);
  void KeepProbing(const Deadline& lifetime, Milliseconds wait);

  const Probe probe_;
  const Milliseconds first_wait_;
  mutable std::mutex mutex_;  // guards the members below
  std::optional<Status> last_;
  int outages_ = 0;  // in a row
  int probes_left_ = 0;
  std::jthread prober_;  // last, so that it is stopped first
};

}  // namespace discern::judge
