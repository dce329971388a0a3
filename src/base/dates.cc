#include "base/dates.h"

#include <fmt/core.h>

#include <algorithm>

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

std::optional<Day> RealDay(int year, int month, int day) {
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const auto date = chrono::year(year) / month / day;
  return date.ok() ? std::optional<Day>(date) : std::nullopt;
}

// "March 1, 2026", "1-Mar-2026" or "Sun, 01 Mar 2026 10:00:00 GMT".
std::optional<Day> DayWithMonthName(std::string_view text) {
  constexpr size_t kLongest = 60;
  const auto months = Split("jan feb mar apr may jun jul aug sep oct nov dec", ' ');
  const std::string spaced =
      ReplaceAll(ReplaceAll(ToLower(text.substr(0, kLongest)), ",", " "), "-", " ");
  int year = -1;
  int month = -1;
  int day = -1;
  for (const std::string_view word : Split(spaced, ' ')) {
    const auto named = std::ranges::find(months, word.substr(0, 3));
    if (named != months.end()) month = static_cast<int>(named - months.begin()) + 1;
    if (year < 0 && word.size() == 4) year = Digits(word, 0, 4);
    if (day < 0 && !word.empty() && word.size() <= 2) day = Digits(word, 0, word.size());
  }
  return RealDay(year, month, day);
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
  const bool year_first =
      text.size() >= 10 && text[4] == text[7] && std::string_view("-/.").contains(text[4]);
  if (!year_first) return DayWithMonthName(text);
  const auto date = RealDay(Digits(text, 0, 4), Digits(text, 5, 2), Digits(text, 8, 2));
  if (!date || text.size() == 10) return date;

  const std::string_view clock = text.substr(11);
  auto time = HoursAndMinutes(clock);
  if (!time || (ToLower(text[10]) != 't' && text[10] != ' ')) return std::nullopt;
  if (const size_t sign = clock.find_first_of("+-"); sign != std::string_view::npos) {
    const auto offset = HoursAndMinutes(clock.substr(sign + 1)).value_or(chrono::minutes(0));
    *time += clock[sign] == '+' ? -offset : offset;
  }
  return chrono::floor<chrono::days>(*date + *time);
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
