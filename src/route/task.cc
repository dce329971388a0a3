#include "route/task.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::route {
namespace {

constexpr size_t kRecentMessages = 12;
// A longer prompt is taken for a paste, with the user's words on its first or last line.
constexpr size_t kMaxTypedLines = 8;

std::string WithoutReminders(std::string_view text) {
  static const RE2 reminder(R"((?s)<system-reminder>.*?(</system-reminder>|$))");
  std::string rest(text);
  RE2::GlobalReplace(&rest, reminder, "");
  return std::string(Trim(rest));
}

}  // namespace

Task ReadTask(const JsonObject& request) {
  Task task{.prompt = WithoutReminders(GetString(request, "prompt").value_or(""))};
  const JsonArray& messages = GetArray(request, "messages");
  for (size_t i = messages.size(); i-- > 0 && task.recent.size() < kRecentMessages;) {
    const JsonObject& message = messages[i].as_object();
    const auto role = GetString(message, "role");
    if ((role != "user" && role != "assistant") || message.contains("tool") ||
        GetBool(message, "synthetic") == true) {
      continue;
    }
    std::string text = WithoutReminders(GetString(message, "text").value_or(""));
    if (text.empty()) continue;
    if (task.prompt.empty()) {
      if (role == "user") task.prompt = std::move(text);
      continue;
    }
    // A long tool loop must not push out the request that started it.
    const bool repeats_role = !task.recent.empty() && !task.recent.back().from_user;
    if (role == "user" || !repeats_role) task.recent.push_back({role == "user", std::move(text)});
  }
  std::ranges::reverse(task.recent);
  return task;
}

bool HasKeyword(std::string_view prompt, std::span<const std::string> keywords) {
  static const RE2 quoted(
      R"((?s:```.*?(```|$))|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?m:^(>|    |\t).*))");
  std::string own(prompt);
  RE2::GlobalReplace(&own, quoted, " ");
  const std::vector<std::string_view> lines = SplitLines(Trim(own));
  if (lines.size() > kMaxTypedLines) own = fmt::format("{}\n{}", lines.front(), lines.back());
  own = ToLower(own);
  return std::ranges::any_of(keywords, [&](const std::string& keyword) {
    const std::string word = ToLower(keyword);
    if (!own.contains(word)) return false;
    const RE2 whole(R"((^|[^\w/.-]))" + RE2::QuoteMeta(word) + R"(($|[^\w/.-]|\.(\W|$)))");
    return RE2::PartialMatch(own, whole);
  });
}

std::string Ends(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const size_t tail = limit / 3;
  return fmt::format("{} […] {}", text.substr(0, CodePointStart(text, limit - tail)),
                     text.substr(CodePointStart(text, text.size() - tail)));
}

}  // namespace discern::route
