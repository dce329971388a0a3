#include "base/dates.h"

#include <fmt/core.h>

#include "base/strings.h"

namespace discern {
namespace {

namespace chrono = std::chrono;

// The number that fills text[start, start + size), or -1.
int Digits(std::string_view text, size_t start, size_t size) {
  if (start + size > text.size()) return -1;
  int number = 0;
  for (const char c : text.substr(start, size)) {
    if (!IsDigit(c)) return -1;
    number = number * 10 + (c - '0');
  }
  return number;
}

// "21:40" or "2140" as a duration.
std::optional<chrono::minutes> HoursAndMinutes(std::string_view text) {
  const int hours = Digits(text, 0, 2);
  if (hours < 0) return std::nullopt;
  const int minutes = Digits(text, text.substr(2, 1) == ":" ? 3 : 2, 2);
  return chrono::hours(hours) + chrono::minutes(std::max(minutes, 0));
}

}  // namespace

int64_t NowMs() {
  return chrono::floor<chrono::milliseconds>(chrono::system_clock::now().time_since_epoch())
      .count();
}

Day DayOf(int64_t time_ms) {
  return Day(chrono::floor<chrono::days>(chrono::milliseconds(time_ms)));
}

std::optional<Day> ParseDay(std::string_view text) {
  text = Trim(text);
  const int year = Digits(text, 0, 4);
  const int month = Digits(text, 5, 2);
  const int day = Digits(text, 8, 2);
  if (year < 0 || month < 0 || day < 0 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto date = chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  if (text.size() == 10) return Day(date);

  const std::string_view clock = text.substr(11);
  auto time = HoursAndMinutes(clock);
  if (!time || (ToLower(text[10]) != 't' && text[10] != ' ')) return std::nullopt;
  if (const size_t sign = clock.find_first_of("+-"); sign != std::string_view::npos) {
    const auto offset = HoursAndMinutes(clock.substr(sign + 1)).value_or(chrono::minutes(0));
    *time += clock[sign] == '+' ? -offset : offset;
  }
  return chrono::floor<chrono::days>(Day(date) + *time);
}

std::string FormatDay(Day day) {
  const chrono::year_month_day date(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string FormatTime(int64_t time_ms) {
  const Day day = DayOf(time_ms);
  const chrono::hh_mm_ss time(chrono::milliseconds(time_ms) - day.time_since_epoch());
  return fmt::format("{}T{:02}:{:02}:{:02}.{:03}Z", FormatDay(day), time.hours().count(),
                     time.minutes().count(), time.seconds().count(), time.subseconds().count());
}

}  // namespace discern
