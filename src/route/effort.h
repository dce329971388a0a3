#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "route/assessment.h"
#include "route/settings.h"
#include "route/task.h"

namespace discern::route {

enum class Source : uint8_t { kPinned, kKeyword, kJudge, kDefault, kFailed };

std::string_view NameOf(Source source);

struct Effort {
  Level level = Level::kMedium;
  Source source = Source::kDefault;
  std::string reason;
  bool high_stakes = false;
  std::optional<Assessment> assessment;  // when a judge answered
};

// In order: the pinned level, a keyword, the judge, the default; then the bump for high stakes;
// then the profile's band. The judge is called at most once, and only if something is left to ask
// it.
Effort DecideEffort(const Settings& settings, const Profile& profile, const Task& task,
                    std::optional<Level> pinned, Inquiry inquiry, const Assessor& assess);

// {level, difficulty, source, reason, highStakes, confidence?, stakes?, judge?}
JsonObject ToWire(const Effort& effort);

}  // namespace discern::route
