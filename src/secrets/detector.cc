#include "secrets/detector.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <deque>
#include <utility>

#include "secrets/assignments.h"
#include "secrets/carriers.h"
#include "secrets/characters.h"
#include "secrets/format_matcher.h"
#include "secrets/private_keys.h"

namespace discern::secrets {
namespace {

// Looks at the anchor at `at`, appends what it finds, and returns where it may next be called.
using Rule = size_t (*)(std::string_view text, size_t at, std::vector<Finding>& findings);

struct RuleAnchors {
  Rule rule;
  std::string_view anchors;  // In lower case, matched in any.
};

constexpr auto kRules = std::to_array<RuleAnchors>({
    {FindAssignment, "pass pwd _pw psk secret token key auth cred salt pepper _pat"},
    {FindUrlPassword, "://"},
    {FindSignedUrl, "sig= signature="},
    {FindDsnPassword, "@tcp( :5432: :thin:"},
    {FindAuthorization, "bearer basic authorization"},
    {FindAuthPair, "auth=( auth("},
    {FindCookies, "cookie"},
    {FindSqlPassword, "identified"},
    {FindCommandPassword, "curl mysql mariadb sshpass redis-cli mongo login sqlcmd ldap"},
    {FindAwsSecret, "akia asia"},
    {FindPrivateKey, "-----begin private-lines:"},
    {FindKeyTail, "-----end"},
    {FindEncodedPrivateKey, "ls0tls1crudjt 0tls0tqkvhsu tls0tlujfr0lo"},
});

struct Anchor {
  std::string_view text;
  FormatMatcher* format = nullptr;  // Null for one of kRules.
  size_t rule = 0;
  uint16_t next = 0;  // In the same slot of the table; 0 ends the chain.
};

class AnchorTable {
 public:
  AnchorTable() {
    for (size_t i = 0; i < kRules.size(); ++i) Add(kRules.at(i).anchors, {.rule = i});
    for (const Format& format : MarkedFormats()) {
      Add(format.anchors, {.format = &matchers_.emplace_back(format, Anchoring::kInside)});
    }
    // Chains run from the last added, and the first of a table should be tried first.
    const std::span<const Format> prefixed = PrefixedFormats();
    for (auto format = prefixed.rbegin(); format != prefixed.rend(); ++format) {
      Add(format->anchors, {.format = &matchers_.emplace_back(*format, Anchoring::kPrefix)});
    }
  }

  // The first anchor that may start at `bytes`, of which four are read; 0 for none.
  [[nodiscard]] uint16_t First(const char* bytes) const { return slots_[SlotOf(bytes)]; }
  [[nodiscard]] const Anchor& operator[](uint16_t index) const { return anchors_[index]; }

 private:
  static constexpr unsigned kSlotBits = 14;

  static size_t SlotOf(const char* bytes) {
    constexpr auto kFirstThree = std::bit_cast<uint32_t>(std::array<uint8_t, 4>{223, 223, 223, 0});
    uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return ((word & kFirstThree) * 0x9E3779B1U) >> (32 - kSlotBits);  // 223 ignores case.
  }

  void Add(std::string_view texts, Anchor anchor) {
    for (const std::string_view text : Split(texts, ' ')) {
      const std::array<char, 4> start = {text[0], text[1], text[2], 0};
      anchor.text = text;
      anchor.next = std::exchange(slots_[SlotOf(start.data())], anchors_.size());
      anchors_.push_back(anchor);
    }
  }

  std::array<uint16_t, size_t{1} << kSlotBits> slots_{};
  std::vector<Anchor> anchors_{1};
  std::deque<FormatMatcher> matchers_;
};

int Specificity(const Finding& finding) {
  if (finding.rule == "repeat") return 0;
  if (finding.rule == "private-key") return 3;
  return finding.rule == "format" || finding.rule == "custom" ? 2 : 1;
}

}  // namespace

std::vector<Finding> DetectSecrets(std::string_view text) {
  // Never destroyed, since other threads may still scrub while the process ends.
  static const AnchorTable& table = *new AnchorTable();
  std::vector<Finding> findings;
  // No rule reads the same stretch twice, which keeps the pass linear on any input.
  std::array<size_t, kRules.size()> rule_resumes{};
  size_t formats_resume = 0;
  for (size_t at = 0; at + 4 <= text.size(); ++at) {
    for (uint16_t index = table.First(&text[at]); index != 0; index = table[index].next) {
      const Anchor& anchor = table[index];
      if (anchor.format == nullptr) {
        size_t& resume = rule_resumes.at(anchor.rule);
        if (at >= resume && HasAt(text, at, anchor.text)) {
          resume = kRules.at(anchor.rule).rule(text, at, findings);
        }
      } else if (text[at] == anchor.text[0] && at >= formats_resume &&
                 text.substr(at).starts_with(anchor.text)) {
        formats_resume = anchor.format->Find(text, at, anchor.text.size(), findings);
      }
    }
  }
  return findings;
}

void MergeOverlaps(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, &Finding::begin);
  size_t kept = 0;
  for (const Finding& finding : findings) {
    if (kept == 0 || finding.begin >= findings[kept - 1].end) {
      findings[kept++] = finding;
      continue;
    }
    Finding& joined = findings[kept - 1];
    joined.end = std::max(joined.end, finding.end);
    if (Specificity(finding) > Specificity(joined)) {
      joined.kind = finding.kind;
      joined.rule = finding.rule;
    }
  }
  findings.resize(kept);
}

}  // namespace discern::secrets
