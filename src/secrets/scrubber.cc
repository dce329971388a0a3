#include "secrets/scrubber.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "secrets/assignments.h"
#include "secrets/characters.h"
#include "secrets/detector.h"
#include "secrets/known_values.h"
#include "secrets/placeholder.h"
#include "secrets/private_keys.h"

namespace discern::secrets {
namespace {

constexpr size_t kKnownBytes = 16 * kMiB;

Status Compile(std::string_view pattern, std::deque<RE2>& into) {
  const RE2& compiled = into.emplace_back(std::string(pattern), RE2::Quiet);
  if (compiled.ok()) return {};
  return Fail(ErrorCode::kInvalid, "scrub: the pattern /{}/ is malformed: {}", pattern,
              compiled.error());
}

void FindCustom(std::string_view text, const RE2& pattern, std::string_view kind,
                std::vector<Finding>& findings) {
  std::array<re2::StringPiece, 2> groups;
  const int count = std::min(pattern.NumberOfCapturingGroups(), 1) + 1;
  size_t from = 0;
  while (from < text.size() && pattern.Match({text.data(), text.size()}, from, text.size(),
                                             RE2::UNANCHORED, groups.data(), count)) {
    const re2::StringPiece secret = groups.at(count - 1);
    if (!secret.empty()) {
      const auto begin = static_cast<size_t>(secret.data() - text.data());
      findings.push_back({begin, begin + secret.size(), kind, "custom"});
    }
    from = std::max(from + 1, static_cast<size_t>(groups[0].end() - text.data()));
  }
}

// Nothing that overlaps a placeholder is a finding, so scrubbing twice is harmless.
void SparePlaceholders(std::string_view text, std::vector<Finding>& findings) {
  const std::vector<Placeholder> placeholders = FindPlaceholders(text);
  if (placeholders.empty()) return;
  std::erase_if(findings, [&](const Finding& finding) {
    const auto next = std::ranges::upper_bound(
        placeholders, finding.begin, {},
        [](const Placeholder& placeholder) { return placeholder.begin + placeholder.text.size(); });
    return next != placeholders.end() && next->begin < finding.end;
  });
}

void VisitStrings(Json& value, std::string_view name,
                  const std::function<void(boost::json::string&, std::string_view)>& visit) {
  if (auto* string = value.if_string()) {
    visit(*string, name);
  } else if (auto* array = value.if_array()) {
    for (Json& element : *array) VisitStrings(element, name, visit);
  } else if (auto* object = value.if_object()) {
    for (auto& member : *object) {
      std::string_view key = member.key();
      if (key == "value" || key == "Value") {
        key = name;
        for (const std::string_view label : {"name", "Name", "key", "Key"}) {
          key = GetString(*object, label).value_or(key);
        }
      }
      VisitStrings(member.value(), key, visit);
    }
  }
}

// Keys cannot be changed in place, and hardly ever hold a secret.
size_t MaskKeys(const Scrubber& scrubber, Json& value) {
  size_t count = 0;
  if (auto* array = value.if_array()) {
    for (Json& element : *array) count += MaskKeys(scrubber, element);
  } else if (auto* object = value.if_object()) {
    size_t here = 0;
    for (auto& member : *object) {
      count += MaskKeys(scrubber, member.value());
      here += scrubber.WithRepeats(member.key(), scrubber.Detect(member.key())).size();
    }
    if (here == 0) return count;
    JsonObject renamed;
    for (auto& member : *object) {
      renamed[scrubber.Scrub(member.key()).view()] = std::move(member.value());
    }
    *object = std::move(renamed);
    count += here;
  }
  return count;
}

}  // namespace

struct Scrubber::State {
  Options options;
  std::deque<RE2> allowed_patterns;
  std::deque<RE2> custom_patterns;  // One for each of `options.formats`.
  std::once_flag key_loaded;
  std::string key;
  KnownValues known{kKnownBytes};
  std::mutex kinds_mutex;
  std::set<std::string, std::less<>> kinds;  // Of known values; guarded by `kinds_mutex`.

  std::string_view Keep(std::string_view kind) {
    const std::scoped_lock lock(kinds_mutex);
    return *kinds.emplace(kind).first;
  }

  [[nodiscard]] bool Allows(std::string_view value) const {
    return std::ranges::find(options.allow, value) != options.allow.end() ||
           std::ranges::any_of(allowed_patterns, [&](const RE2& pattern) {
             return RE2::FullMatch({value.data(), value.size()}, pattern);
           });
  }
};

Scrubber::Scrubber() : state_(std::make_shared<State>()) {}

Result<Scrubber> Scrubber::Create(Options options) {
  Scrubber scrubber;
  State& state = *scrubber.state_;
  for (const std::string_view entry : options.allow) {
    if (entry.size() > 2 && entry.starts_with('/') && entry.ends_with('/')) {
      DISCERN_TRY(Compile(entry.substr(1, entry.size() - 2), state.allowed_patterns));
    }
  }
  for (const CustomFormat& format : options.formats) {
    const std::string sample = FormatPlaceholder(format.kind, std::string(kIdDigits, '0'));
    const std::vector<Placeholder> parsed = FindPlaceholders(sample);
    if (parsed.empty() || parsed[0].kind != format.kind) {
      return Fail(ErrorCode::kInvalid,
                  "scrub: \"{}\" cannot name a kind; use up to 40 lower-case letters, digits and "
                  "underscores",
                  format.kind);
    }
    DISCERN_TRY(Compile(format.pattern, state.custom_patterns));
  }
  state.options = std::move(options);
  return scrubber;
}

Scrubbed Scrubber::Scrub(std::string_view text) const {
  return {{}, Replace(text, WithRepeats(text, Detect(text)))};
}

Scrubbed Scrubber::ScrubJson(Json value) const {
  MaskJson(value);
  return {{}, ToJson(value)};
}

size_t Scrubber::MaskJson(Json& value) const {
  // Detect everywhere first, so that a value recognised in one string is masked in the others.
  std::vector<std::pair<boost::json::string*, std::vector<Finding>>> strings;
  KnownValues seen(kKnownBytes);
  ForEachString(value, [&](boost::json::string& string, std::string_view name) {
    for (const Finding& finding : strings.emplace_back(&string, Detect(string, name)).second) {
      seen.Add(finding.In(string), finding.kind);
    }
  });
  size_t count = 0;
  for (auto& [string, findings] : strings) {
    seen.FindIn(*string, findings);
    findings = WithRepeats(*string, std::move(findings));
    if (!findings.empty()) *string = Replace(*string, findings);
    count += findings.size();
  }
  return count + MaskKeys(*this, value);
}

std::vector<Finding> Scrubber::Detect(std::string_view text, std::string_view name) const {
  std::vector<Finding> findings = DetectSecrets(text);
  if (findings.empty() && !name.empty()) FindNamedValue(name, text, findings);
  for (size_t i = 0; i < state_->custom_patterns.size(); ++i) {
    FindCustom(text, state_->custom_patterns[i], state_->options.formats[i].kind, findings);
  }
  if (findings.empty()) return findings;
  SparePlaceholders(text, findings);
  MergeOverlaps(findings);
  std::erase_if(findings, [&](const Finding& finding) { return state_->Allows(finding.In(text)); });
  return findings;
}

std::vector<Finding> Scrubber::WithRepeats(std::string_view text,
                                           std::vector<Finding> findings) const {
  if (!findings.empty()) {
    KnownValues seen(kKnownBytes);
    for (const Finding& finding : findings) seen.Add(finding.In(text), finding.kind);
    seen.FindIn(text, findings);
  }
  state_->known.FindIn(text, findings);
  if (findings.empty()) return findings;
  SparePlaceholders(text, findings);
  MergeOverlaps(findings);
  return findings;
}

std::string Scrubber::Replace(std::string_view text, const std::vector<Finding>& findings) const {
  std::string masked;
  masked.reserve(text.size());
  size_t copied = 0;
  for (const Finding& finding : findings) {
    masked += text.substr(copied, finding.begin - copied);
    masked += FormatPlaceholder(finding.kind, IdOf(finding.In(text)).view());
    copied = finding.end;
  }
  masked += text.substr(copied);
  return masked;
}

Scrubbed Scrubber::IdOf(std::string_view value) const {
  State& state = *state_;
  std::call_once(state.key_loaded,
                 [&] { state.key = state.options.key ? state.options.key() : RandomBytes(32); });
  return {{}, ToHex(HmacSha256(state.key, value).substr(0, kIdDigits / 2))};
}

bool Scrubber::Learn(std::string_view value, std::string_view kind) const {
  if (state_->known.Contains(value)) return false;
  kind = state_->Keep(kind);
  // A later view of a key may show some lines only, or number them.
  for (const std::string_view line : PrivateKeyLines(value)) {
    state_->known.Add(line, kind, IdOf(line).view());
  }
  return state_->known.Add(value, kind, IdOf(value).view());
}

const KnownValues& Scrubber::known() const { return state_->known; }

void ForEachString(Json& value,
                   const std::function<void(boost::json::string&, std::string_view name)>& visit) {
  VisitStrings(value, {}, visit);
}

}  // namespace discern::secrets
