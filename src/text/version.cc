#include "text/version.h"

#include <algorithm>

#include "base/strings.h"

namespace discern::text {
namespace {

// "3.2" for "3.2", "v3.2" or "3.2.x"; empty for a word that is no version, such as a year.
std::string_view AsVersion(std::string_view word) {
  if (word.starts_with('v') || word.starts_with('V')) word.remove_prefix(1);
  if (word.ends_with(".x")) word.remove_suffix(2);
  const bool numeric = word.find_first_not_of("0123456789.") == std::string_view::npos;
  const size_t major_digits = std::min(word.find('.'), word.size());
  return numeric && major_digits >= 1 && major_digits <= 2 ? word : std::string_view();
}

}  // namespace

std::string VersionInUrl(std::string_view url) {
  const std::vector<std::string_view> segments = Split(url.substr(0, url.find_first_of("?#")), '/');
  constexpr size_t kFirstOfPath = 3;
  // The last segment is the page itself, and a number after a year is a month.
  for (size_t i = kFirstOfPath; i + 1 < segments.size(); ++i) {
    if (segments[i].size() == 4 && std::ranges::all_of(segments[i], IsDigit)) break;
    if (const auto version = AsVersion(segments[i]); !version.empty()) return std::string(version);
  }
  return {};
}

bool NamesVersion(std::string_view question, std::string_view version) {
  const std::string wanted = std::string(version) + '.';
  for (std::string_view word : Split(question, ' ')) {
    word = word.substr(0, word.find_last_not_of(".,:;?!)") + 1);
    const std::string named = std::string(AsVersion(word)) + '.';
    if (named != "." && (named.starts_with(wanted) || wanted.starts_with(named))) return true;
  }
  return false;
}

}  // namespace discern::text
