#include "extract/code.h"

#include "extract/words.h"

namespace discern::extract {
namespace {

// Highlighters often wrap each line in an element and let CSS break the lines.
bool IsLine(const Dom& dom, NodeId node) {
  const std::string_view classes = dom.Get(node, Attribute::kClass);
  return IsBlock(dom.tag(node)) || HasToken(classes, "line") || HasToken(classes, "token-line") ||
         HasToken(classes, "code-line");
}

// A bare number that opens a line in a box of its own, or that cannot be selected.
bool IsLineNumber(const Dom& dom, NodeId node) {
  if (dom.end(node) != node + 2 || dom.tag(node + 1) != Tag::kText) return false;
  const std::string_view text = Trim(dom.text(node + 1));
  if (text.empty() || !std::ranges::all_of(text, IsDigit)) return false;
  const NodeId line = dom.parent(node);
  const std::string classes = ToLower(dom.Get(node, Attribute::kClass));
  return classes.contains("select-none") || (classes.contains("line") && classes.contains("num")) ||
         (IsBlock(dom.tag(node)) && node == line + 1 && dom.tag(line) != Tag::kPre &&
          dom.tag(line) != Tag::kCode && dom.end(node) < dom.end(line));
}

bool IsControl(const Dom& dom, NodeId node) {
  return dom.tag(node) == Tag::kButton || HasToken(dom.Get(node, Attribute::kClass), "gutter") ||
         IsLineNumber(dom, node);
}

struct Listing {
  std::string text;
  bool line_ended = false;  // by an element; a line break that follows it is the same break

  void Add(std::string_view more) {
    if (std::exchange(line_ended, false) && !more.starts_with('\n') && !more.starts_with("\r\n")) {
      text += '\n';
    }
    text += more;
  }

  void Visit(const Page& page, NodeId parent) {
    const Dom& dom = page.dom;
    for (const NodeId node : dom.children(parent)) {
      if (page.Hidden(node) || IsControl(dom, node)) continue;
      if (dom.tag(node) == Tag::kText) {
        Add(dom.text(node));
      } else if (dom.tag(node) == Tag::kBreak) {
        Add("\n");
      } else if (IsLine(dom, node) && !IsCell(dom.tag(node))) {
        if (!text.empty() && !text.ends_with('\n')) text += '\n';
        line_ended = false;
        const std::size_t before = text.size();
        Visit(page, node);
        line_ended = text.size() == before || !text.ends_with('\n');
      } else {
        Visit(page, node);
      }
    }
  }
};

std::string_view LanguageInClasses(std::string_view classes) {
  std::string_view language;
  std::string_view previous;
  ForEachToken(classes, [&](std::string_view name) {
    if (language.empty() && (previous == "brush:" || previous == "sourceCode")) language = name;
    for (const std::string_view prefix :
         {"language-", "lang-", "highlight-source-", "highlight-"}) {
      if (language.empty() && name.starts_with(prefix)) language = name.substr(prefix.size());
    }
    previous = name;
  });
  return language;
}

std::size_t LongestBacktickRun(std::string_view code) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : code) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

}  // namespace

std::string ListingText(const Page& page, NodeId listing) {
  Listing lines;
  lines.Visit(page, listing);
  std::string text = ReplaceAll(ReplaceAll(lines.text, "\r\n", "\n"), "\u00a0", " ");
  while (!text.empty() && IsSpace(text.back())) text.pop_back();
  const std::size_t first_line = text.rfind('\n', text.find_first_not_of(" \t\n"));
  return text.erase(0, first_line + 1);
}

std::string ListingLanguage(const Dom& dom, NodeId listing) {
  constexpr NodeId kNearby = 4;
  constexpr std::size_t kLongestName = 24;
  std::vector<NodeId> places;
  for (NodeId node = listing + 1; node < std::min(dom.end(listing), listing + kNearby); ++node) {
    if (dom.tag(node) == Tag::kCode) places.push_back(node);
  }
  for (NodeId node = listing; places.size() < kNearby; node = dom.parent(node)) {
    places.push_back(node);
  }
  for (const NodeId node : places) {
    if (dom.tag(node) == Tag::kBody) break;
    std::string name = ToLower(dom.Find(node, Attribute::kLanguage)
                                   .value_or(LanguageInClasses(dom.Get(node, Attribute::kClass))));
    const bool plain = std::ranges::all_of(
        name, [](char c) { return IsAlnum(c) || std::string_view("+#-_.").contains(c); });
    if (name == "default" || name == "none") return "";
    if (!name.empty() && plain && name.size() <= kLongestName) return name;
  }
  return "";
}

std::string Fenced(std::string_view code, std::string_view language) {
  const std::string fence(std::max<std::size_t>(3, LongestBacktickRun(code) + 1), '`');
  return fence + std::string(language) + "\n" + std::string(code) + "\n" + fence;
}

std::string InlineCode(std::string_view code) {
  if (code.empty()) return "";
  const std::string fence(LongestBacktickRun(code) + 1, '`');
  const std::string padding = code.starts_with('`') || code.ends_with('`') ? " " : "";
  return fence + padding + std::string(code) + padding + fence;
}

}  // namespace discern::extract
