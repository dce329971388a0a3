#include "secrets/format_matcher.h"

#include <re2/re2.h>

#include <array>
#include <string>

#include "secrets/characters.h"
#include "secrets/values.h"

namespace discern::secrets {
namespace {

constexpr size_t kShortestBody = 10;
constexpr size_t kLongestToken = 16384;
// How far a format reaches to either side of an anchor inside it.
constexpr size_t kReach = 200;

bool IsTokenChar(char c) { return IsNameChar(c) || IsOneOf(c, "+/$~:%"); }

std::string ExpandClasses(std::string_view pattern) {
  std::string expanded = ReplaceAll(pattern, "@", "[A-Za-z0-9]");
  expanded = ReplaceAll(expanded, "#", "[0-9a-f]");
  expanded = ReplaceAll(expanded, "&", "[A-Za-z0-9_-]");
  return ReplaceAll(expanded, "!", "[A-Za-z0-9+/]");
}

// Any short prefix turns up by chance in an encoded image or archive.
bool LiesInEncodedData(std::string_view text, size_t begin, size_t end) {
  const size_t from = SkipBackWhile(text, begin, IsBase64, 80);
  const size_t to = SkipWhile(text, end, IsBase64, 80);
  const std::string_view before = text.substr(from, begin - from);
  const std::string_view after = text.substr(end, to - end);
  return std::ranges::all_of(text.substr(begin, end - begin), IsBase64) &&
         (before.contains('+') || after.contains('+') || before.size() + after.size() > 100);
}

// `sk-spinner-double-bounce` and `sk-your-api-key-goes-here` have the shape, but are words.
bool IsPhrase(std::string_view body) {
  const auto is_word = [](std::string_view part) {
    return part.size() <= 10 && IsLower(At(part, 0)) && std::ranges::none_of(part, IsUpper);
  };
  return (ReadsAsWords(body) && std::ranges::count_if(body, IsDigit) < 8) ||
         (body.size() >= 20 && std::ranges::all_of(Split(body, '-'), is_word));
}

}  // namespace

FormatMatcher::FormatMatcher(const Format& format, Anchoring anchoring)
    : format_(format), anchoring_(anchoring) {}

FormatMatcher::~FormatMatcher() = default;

const RE2& FormatMatcher::Pattern() {
  std::call_once(compiled_, [this] {
    pattern_ = std::make_unique<RE2>(ExpandClasses(format_.pattern), RE2::Latin1);
  });
  return *pattern_;
}

size_t FormatMatcher::Find(std::string_view text, size_t at, size_t anchor_size,
                           std::vector<Finding>& findings) {
  const bool is_prefixed = anchoring_ == Anchoring::kPrefix;
  const std::string_view token =
      is_prefixed ? MatchPrefixed(text, at, anchor_size) : MatchAround(text, at, anchor_size);
  if (token.empty()) return at;
  const auto begin = static_cast<size_t>(token.data() - text.data());
  const size_t end = begin + token.size();
  if (!IsStandIn(token) && !IsPhrase(token.substr(is_prefixed ? anchor_size : 0)) &&
      !LiesInEncodedData(text, begin, end)) {
    findings.push_back({begin, end, format_.kind, "format"});
  } else if (token.size() < kReach) {
    return at;  // A real token may follow within: `sk-key-for-ghp_…`.
  }
  return end;
}

std::string_view FormatMatcher::MatchPrefixed(std::string_view text, size_t at,
                                              size_t anchor_size) {
  // A prefix as short as `sk-` is a common middle of names; a long one may follow anything.
  const bool is_joined = IsOneOf(At(text, at - 1), "-_") && anchor_size <= 3 &&
                         IsAlnum(At(text, at - 2)) && text[at] != 'e';
  const bool is_distinctive = anchor_size >= 7 && text[at] != text[at + 1];
  if (is_joined || (!is_distinctive && !StartsToken(text, at))) return {};
  // Deep inside one long word nothing starts, and trying again and again would be quadratic.
  const auto is_word_part = [](char c) { return IsWordChar(c) || c == '-'; };
  if (at - SkipBackWhile(text, at, is_word_part, kReach) == kReach) return {};
  const size_t body = at + anchor_size;
  if (SkipWhile(text, body, IsTokenChar, kShortestBody) < body + kShortestBody) return {};
  const std::string_view rest = text.substr(body, kLongestToken);
  re2::StringPiece match;
  if (!Pattern().Match({rest.data(), rest.size()}, 0, rest.size(), RE2::ANCHOR_START, &match, 1) ||
      (IsAlnum(At(rest, match.size())) && rest[match.size() - 1] != '=')) {
    return {};
  }
  return text.substr(at, anchor_size + match.size());
}

std::string_view FormatMatcher::MatchAround(std::string_view text, size_t at, size_t anchor_size) {
  const size_t from = SkipBackWhile(text, at, IsTokenChar, kReach);
  const size_t to =
      SkipWhile(text, at + anchor_size, [](char c) { return IsTokenChar(c) || c == '='; }, kReach);
  if (to - from < 2 * kShortestBody) return {};
  std::array<re2::StringPiece, 2> groups;
  const int count = Pattern().NumberOfCapturingGroups() + 1;
  if (!Pattern().Match({text.data(), text.size()}, from, to, RE2::UNANCHORED, groups.data(),
                       count)) {
    return {};
  }
  return {groups.at(count - 1).data(), groups.at(count - 1).size()};
}

}  // namespace discern::secrets
