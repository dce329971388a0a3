#include "setup/change.h"

#include <algorithm>

#include "base/strings.h"

namespace discern::setup {
namespace {

Result<std::string> ReadIfPresent(const Path& file) {
  auto text = ReadFile(file, 64 * kMiB);
  return !text && text.error().code == ErrorCode::kNotFound ? std::string() : std::move(text);
}

using Lines = std::span<const std::string_view>;

// How many lines of each to pass before their next two are the same, or both have ended. Edits are
// few and short, so the nearest such place is found by trying.
std::pair<size_t, size_t> NextAgreement(Lines was, Lines is) {
  const auto two = [](Lines lines, size_t from) {
    return lines.subspan(from, std::min<size_t>(2, lines.size() - from));
  };
  for (size_t distance = 1;; ++distance) {
    for (size_t gone = 0; gone <= std::min(distance, was.size()); ++gone) {
      const size_t come = distance - gone;
      if (come <= is.size() && std::ranges::equal(two(was, gone), two(is, come)))
        return {gone, come};
    }
  }
}

}  // namespace

std::string Change::Diff() const {
  const std::vector<std::string_view> old_lines = SplitLines(before);
  const std::vector<std::string_view> new_lines = SplitLines(after);
  Lines was = old_lines;
  Lines is = new_lines;
  std::string diff;
  while (!was.empty() || !is.empty()) {
    if (!was.empty() && !is.empty() && was.front() == is.front()) {
      was = was.subspan(1);
      is = is.subspan(1);
      continue;
    }
    const auto [gone, come] = NextAgreement(was, is);
    for (const std::string_view line : was.first(gone)) diff += fmt::format("- {}\n", line);
    for (const std::string_view line : is.first(come)) diff += fmt::format("+ {}\n", line);
    was = was.subspan(gone);
    is = is.subspan(come);
  }
  return diff;
}

Status Change::Apply() const {
  DISCERN_ASSIGN(const std::string now, ReadIfPresent(file));
  if (now != before)
    return Fail(ErrorCode::kIo, "{} changed meanwhile; run this again", file.native());
  std::error_code absent;
  const Path target = std::filesystem::canonical(file, absent);
  if (absent) return ReplaceFile(file, after);
  const auto permissions = std::filesystem::status(target, absent).permissions();
  DISCERN_TRY(ReplaceFile(target, after));
  std::filesystem::permissions(target, permissions, absent);
  return {};
}

Status Plan::EditText(const Path& file, const std::function<Status(std::string&)>& edit) {
  DISCERN_ASSIGN(const std::string before, ReadIfPresent(file));
  std::string after = before;
  if (const Status edited = edit(after); !edited) {
    return Fail(edited.error().code, "{}: {}; nothing was changed", file.native(),
                edited.error().message);
  }
  if (after != before) changes.push_back({file, before, std::move(after)});
  return {};
}

Status Plan::EditJson(const Path& file, const std::function<Status(JsoncText&)>& edit) {
  return EditText(file, [&](std::string& text) -> Status {
    DISCERN_ASSIGN(JsoncText json, JsoncText::Parse(text));
    const std::string untouched = json.text();
    DISCERN_TRY(edit(json));
    DISCERN_TRY(ParseJsonObject(json.text()));
    if (json.text() != untouched) text = json.text();
    return {};
  });
}

}  // namespace discern::setup
