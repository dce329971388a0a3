#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"

namespace discern::route {

// For how long a provider's error, {status?, type?, message?, retryAfterMs?}, takes its model out
// of use. Nothing for an error that is worth waiting out, or that is not about quota.
std::optional<Milliseconds> OutageOf(const JsonObject& error);

// The models that are out of quota. Safe to use from several threads.
class Quotas {
 public:
  void Exhaust(std::string_view model, Milliseconds outage);
  [[nodiscard]] std::vector<std::string> Exhausted();

 private:
  std::mutex mutex_;  // guards `until_`
  std::map<std::string, Clock::time_point> until_;
};

}  // namespace discern::route
