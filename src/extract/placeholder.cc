#include "extract/placeholder.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace discern::extract {
namespace {

using Phrases = std::span<const std::string_view>;

constexpr auto kChallengeOpenings = std::to_array<std::string_view>({
    "checking your browser",
    "checking if the site connection",
    "just a moment",
    "attention required",
    "verifying you are human",
    "verify you are human",
    "verify that you are human",
    "please verify you are",
    "are you a robot",
    "are you a human",
    "making sure you're not a bot",
    "pardon our interruption",
    "access denied",
    "access to this page has been denied",
    "sorry, you have been blocked",
    "request unsuccessful",
    "please complete the security check",
    "performing security verification",
    "robot check",
    "one more step",
    "please enable js and disable any ad blocker",
    "our systems have detected unusual traffic",
    "enable javascript and cookies to continue",
});
constexpr auto kChallengeWords = std::to_array<std::string_view>({
    "browser",
    "security",
    "cloudflare",
    "ray id",
    "captcha",
    "robot",
    "human",
    "automatic",
    "seconds",
    "blocked",
    "permission",
    "cookies",
    "ddos",
    "request",
});
constexpr auto kShellPhrases = std::to_array<std::string_view>({
    "enable javascript",
    "javascript is required",
    "javascript is disabled",
    "requires javascript",
    "without javascript",
    "javascript enabled",
    "turn on javascript",
    "javascript must be enabled",
});

bool ContainsAny(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.contains(phrase); });
}

bool OpensChallenge(std::string_view text) {
  return std::ranges::any_of(kChallengeOpenings,
                             [&](auto opening) { return text.starts_with(opening); });
}

bool HasTag(const Dom& dom, Tag tag) {
  for (NodeId node = 0; node < dom.size(); ++node) {
    if (dom.tag(node) == tag) return true;
  }
  return false;
}

// The element into which a framework would render the page.
bool HasEmptyMount(const Dom& dom) {
  constexpr auto kMounts =
      std::to_array<std::string_view>({"app", "root", "main", "__next", "__nuxt", "___gatsby"});
  for (NodeId node = 0; node < dom.size(); ++node) {
    if (dom.end(node) <= node + 2 &&
        std::ranges::count(kMounts, dom.Get(node, Attribute::kId)) > 0 &&
        Trim(dom.TextBelow(node)).empty()) {
      return true;
    }
  }
  return false;
}

}  // namespace

Outcome RecognizePlaceholder(const Page& page, std::string_view title) {
  constexpr std::size_t kLongestPlaceholder = 900;
  constexpr std::size_t kLongestNotice = 220;
  constexpr std::size_t kLongestAside = 120;
  std::size_t chars = 0;
  for (const Block& block : page.blocks) chars += block.chars;
  if (chars > kLongestPlaceholder) return Outcome::kContent;

  bool challenges = OpensChallenge(ToLower(title));
  std::size_t beside_challenge = 0;
  std::size_t beside_shell = 0;
  const bool has_mount = HasEmptyMount(page.dom);
  for (const Block& block : page.blocks) {
    const std::string text = ToLower(page.TextOf(block));
    const bool notice = text.size() <= kLongestNotice;
    challenges |= OpensChallenge(text);
    if (!notice || !(OpensChallenge(text) || ContainsAny(text, kChallengeWords))) {
      beside_challenge += block.chars;
    }
    const bool waits = text.starts_with("loading") && text.size() < kLongestAside / 4;
    if (!notice || !(waits || ContainsAny(text, kShellPhrases))) {
      beside_shell += has_mount ? block.chars - block.link_chars : block.chars;
    }
  }
  const bool is_writing = HasTag(page.dom, Tag::kArticle) || HasTag(page.dom, Tag::kPre);
  if (challenges && beside_challenge <= kLongestAside && !is_writing) return Outcome::kBlocked;
  if (beside_shell == 0 && HasTag(page.dom, Tag::kScript)) return Outcome::kNeedsJavaScript;
  return chars == 0 ? Outcome::kEmpty : Outcome::kContent;
}

std::string_view DescribePlaceholder(Outcome outcome) {
  switch (outcome) {
    case Outcome::kBlocked:
      return "the page is blocked by a bot check; open it in a browser or try another source";
    case Outcome::kNeedsJavaScript:
      return "the page needs JavaScript to show its content; open it in a browser";
    default:
      return "the page has no visible text";
  }
}

}  // namespace discern::extract
