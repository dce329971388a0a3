#include "index/ignore_rules.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

namespace discern::index {
namespace {

std::vector<std::string> SplitAtSlashes(std::string_view path) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= path.size();) {
    const size_t end = std::min(path.find('/', start), path.size());
    parts.emplace_back(path.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool MatchesName(const std::string& glob, const std::string& name) {
  return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

// fnmatch, plus git's `**`. Each state is visited once, however many `**` there are.
bool MatchesPath(const std::string& glob, std::string_view path) {
  if (!glob.contains("**")) {
    return fnmatch(glob.c_str(), std::string(path).c_str(), FNM_PATHNAME) == 0;
  }
  const std::vector<std::string> globs = SplitAtSlashes(glob);
  const std::vector<std::string> names = SplitAtSlashes(path);
  // matched[n]: the globs so far can match exactly the first n names.
  std::vector<bool> matched(names.size() + 1, false);
  matched[0] = true;
  for (const std::string& part : globs) {
    const bool any_depth = part.size() >= 2 && part.find_first_not_of('*') == std::string::npos;
    std::vector<bool> next(names.size() + 1, false);
    for (size_t n = 0; n < names.size(); ++n) {
      next[n + 1] = any_depth ? matched[n] || next[n] : matched[n] && MatchesName(part, names[n]);
    }
    // A final `**` means "everything inside", so only an earlier one may match nothing.
    if (any_depth && &part != &globs.back()) {
      for (size_t n = 0; n <= names.size(); ++n) next[n] = next[n] || matched[n];
    }
    matched = std::move(next);
  }
  return matched.back();
}

std::string_view TrimUnescapedSpaces(std::string_view line) {
  size_t end = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == ' ') continue;
    if (line[i] == '\\' && i + 1 < line.size()) ++i;
    end = i + 1;
  }
  return line.substr(0, end);
}

}  // namespace

IgnoreRules::Pattern IgnoreRules::Parse(std::string_view line) {
  Pattern pattern;
  pattern.negated = line.starts_with('!');
  if (pattern.negated) line.remove_prefix(1);
  pattern.directories_only = line.ends_with('/');
  if (pattern.directories_only) line.remove_suffix(1);
  if (line.starts_with("**/") && !line.substr(3).contains('/')) line.remove_prefix(3);
  pattern.anchored = line.contains('/');
  if (line.starts_with('/')) line.remove_prefix(1);
  pattern.glob = line;
  pattern.prefix = line.substr(0, line.find_first_of("*?[\\"));
  pattern.suffix = line.substr(line.find_last_of("*?]\\/") + 1);
  return pattern;
}

std::shared_ptr<const IgnoreRules> IgnoreRules::Layer(std::shared_ptr<const IgnoreRules> outer,
                                                      std::string base, std::string_view text) {
  auto rules = std::make_shared<IgnoreRules>();
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    line = TrimUnescapedSpaces(line);
    if (!line.empty() && !line.starts_with('#')) rules->patterns_.push_back(Parse(line));
  }
  if (rules->patterns_.empty()) return outer;
  std::ranges::reverse(rules->patterns_);
  rules->outer_ = std::move(outer);
  rules->base_ = std::move(base);
  return rules;
}

bool IgnoreRules::Ignores(std::string_view path, EntryType type) const {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const IgnoreRules* rules = this; rules != nullptr; rules = rules->outer_.get()) {
    const std::string_view from_base = path.substr(rules->base_.size());
    for (const Pattern& pattern : rules->patterns_) {
      if (pattern.directories_only && type != EntryType::kDirectory) continue;
      const std::string_view subject = pattern.anchored ? from_base : name;
      if (!pattern.suffix.empty() && subject.back() != pattern.suffix.back()) continue;
      if (!subject.starts_with(pattern.prefix) || !subject.ends_with(pattern.suffix)) continue;
      if (pattern.anchored ? MatchesPath(pattern.glob, subject)
                           : MatchesName(pattern.glob, std::string(subject))) {
        return !pattern.negated;
      }
    }
  }
  return false;
}

}  // namespace discern::index
