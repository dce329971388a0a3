#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace discern {

using Day = std::chrono::sys_days;

// Milliseconds since 1970.
int64_t NowMs();
// The UTC day of a time in milliseconds since 1970.
Day DayOf(int64_t time_ms);
// The UTC day of "2026-08-18", "2026/08/18", "2026-08-18T21:40:13+02:00" or "18 Aug 2026". Nothing
// if it is no real date, or one like "01/02/2026" that can be read in two ways.
std::optional<Day> ParseDay(std::string_view text);
// "2026-08-18"
std::string FormatDay(Day day);
// "2026-08-18T21:40:13.000Z"
std::string FormatTime(int64_t time_ms);

}  // namespace discern
