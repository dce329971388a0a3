#include "route/quotas.h"

#include <re2/re2.h>

#include <algorithm>

namespace discern::route {
namespace {

constexpr Milliseconds kWorthWaiting = std::chrono::minutes(1);
constexpr Milliseconds kUsualOutage = std::chrono::minutes(30);
constexpr Milliseconds kLongestOutage = std::chrono::hours(24);
constexpr int64_t kPaymentRequired = 402;
constexpr int64_t kTooManyRequests = 429;
// A rate limit that outlasts this many tries is as good as a quota.
constexpr int64_t kPatientAttempts = 4;

}  // namespace

std::optional<Milliseconds> OutageOf(const JsonObject& error) {
  static const RE2 wording(
      "(?i)quota|usage limit|insufficient.(funds|credit|balance)|credit balance");
  const auto status = GetInteger(error, "status");
  const bool spent = status == kPaymentRequired ||
                     RE2::PartialMatch(fmt::format("{} {}", GetString(error, "type").value_or(""),
                                                   GetString(error, "message").value_or("")),
                                       wording);
  if (!spent && status != kTooManyRequests) return std::nullopt;
  const auto asked = GetNumber(error, "retryAfterMs");
  const Milliseconds wait(
      static_cast<int64_t>(std::clamp<double>(asked.value_or(0), 0, kLongestOutage.count())));
  if (wait > kWorthWaiting) return wait;
  if (spent && !asked) return kUsualOutage;
  if (GetInteger(error, "attempt").value_or(0) >= kPatientAttempts) return kWorthWaiting;
  return std::nullopt;
}

void Quotas::Exhaust(std::string_view model, Milliseconds outage) {
  const std::lock_guard lock(mutex_);
  until_[std::string(model)] = Clock::now() + outage;
}

std::vector<std::string> Quotas::Exhausted() {
  const std::lock_guard lock(mutex_);
  std::erase_if(until_, [](const auto& entry) { return entry.second <= Clock::now(); });
  std::vector<std::string> models;
  models.reserve(until_.size());
  for (const auto& [model, end] : until_) models.push_back(model);
  return models;
}

}  // namespace discern::route
