#include "extract/page.h"

#include "extract/formula.h"
#include "extract/words.h"

namespace discern::extract {
namespace {

std::uint32_t CountNonSpace(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\u00a0")) {
      ++i;
    } else if (!IsSpace(text[i])) {
      ++count;
    }
  }
  return static_cast<std::uint32_t>(count);
}

bool HoldsData(const Page& page, NodeId table) {
  constexpr std::size_t kLongestPlainCell = 600;
  constexpr std::size_t kLongestHeadedCell = 4000;
  const Dom& dom = page.dom;
  if (dom.Get(table, Attribute::kRole) == "presentation") return false;
  bool headed = false;
  bool structured = false;
  std::size_t columns = 0;
  std::size_t widest = 0;
  std::size_t cell_size = 0;
  std::size_t longest = 0;
  std::size_t rows = 0;
  for (NodeId node = table + 1; node < dom.end(table); ++node) {
    const Tag tag = dom.tag(node);
    if (tag == Tag::kTable) return false;
    if (page.Hidden(node)) continue;
    if (tag == Tag::kRow) {
      columns = 0;
      ++rows;
    } else if (IsCell(tag)) {
      widest = std::max(widest, ++columns);
      cell_size = 0;
    } else if (tag == Tag::kText) {
      cell_size += CountNonSpace(dom.text(node));
      longest = std::max(longest, cell_size);
    }
    headed |= tag == Tag::kHeaderCell;
    structured |=
        tag == Tag::kPre || tag == Tag::kForm || tag == Tag::kQuote || tag == Tag::kH1 ||
        tag == Tag::kH2 ||
        (tag == Tag::kDivision && (page.hints[node] & Bits(Hint::kPost, Hint::kComment)) != 0);
  }
  if (widest < 2) return false;
  if (headed) return longest <= kLongestHeadedCell;
  return !structured && longest <= kLongestPlainCell && (rows > 1 || dom.end(table) < table + 16);
}

// A <code> of several lines that stands alone is a listing without its <pre>.
bool IsBareListing(const Dom& dom, NodeId code) {
  const NodeId parent = dom.parent(code);
  if (dom.tag(parent) != Tag::kDivision || code > parent + 2 ||
      dom.end(code) + 1 < dom.end(parent)) {
    return false;
  }
  for (const NodeId sibling : dom.children(parent)) {
    if (sibling != code && !Trim(dom.TextBelow(sibling)).empty()) return false;
  }
  for (NodeId node = code + 1; node < dom.end(code); ++node) {
    if (dom.tag(node) == Tag::kBreak || IsBlock(dom.tag(node))) return true;
  }
  return Trim(dom.TextBelow(code)).contains('\n');
}

// A button is a control of its own, unless it sits in a sentence.
bool FollowsText(const Dom& dom, NodeId node) {
  return dom.tag(node - 1) == Tag::kText && dom.parent(node - 1) == dom.parent(node) &&
         !Trim(dom.text(node - 1)).empty();
}

Flow FlowOf(const Page& page, NodeId node) {
  const Tag tag = page.dom.tag(node);
  if (tag == Tag::kPre || (tag == Tag::kCode && IsBareListing(page.dom, node))) return Flow::kCode;
  if (tag == Tag::kTable && HoldsData(page, node)) return Flow::kTable;
  if (tag == Tag::kButton) return FollowsText(page.dom, node) ? Flow::kInline : Flow::kBlock;
  return IsBlock(tag) ? Flow::kBlock : Flow::kInline;
}

class BlockFinder {
 public:
  explicit BlockFinder(Page& page) : page_(page), dom_(page.dom) {}

  void Run() {
    Visit(0, {});
    EndBlock();
  }

 private:
  struct Surroundings {
    NodeId box = 0;
    bool whole = false;  // inside a listing or a table of data
    bool link = false;
    bool strong = false;
    bool code = false;
  };

  void Visit(NodeId node, Surroundings around) {
    if (page_.Hidden(node)) return;
    const Tag tag = dom_.tag(node);
    if (tag == Tag::kText) return AddText(node, CountNonSpace(dom_.text(node)), around);
    if (IsMath(dom_, node)) return AddText(node, CountNonSpace(TexOf(dom_, node)), around);

    const Flow flow = page_.flow[node] = FlowOf(page_, node);
    const bool starts_block = flow != Flow::kInline && !around.whole;
    if (starts_block) {
      EndBlock();
      around.box = node;
      around.whole = flow != Flow::kBlock;
    }
    around.link |= tag == Tag::kAnchor && dom_.Has(node, Attribute::kHref);
    around.strong |= tag == Tag::kStrong;
    around.code |= tag == Tag::kCode || tag == Tag::kPre;
    for (const NodeId child : dom_.children(node)) Visit(child, around);
    if (starts_block) EndBlock();
  }

  void AddText(NodeId node, std::uint32_t chars, const Surroundings& around) {
    if (chars == 0) return;
    if (block_.chars == 0) block_ = {.first = node, .holder = dom_.parent(node), .box = around.box};
    block_.last = node;
    while (!dom_.Contains(block_.holder, node)) block_.holder = dom_.parent(block_.holder);
    // The class of a token says nothing about the listing.
    if (around.whole) block_.holder = around.box;
    block_.chars += chars;
    if (around.link) block_.link_chars += chars;
    if (around.strong) block_.strong_chars += chars;
    if (around.code) block_.code_chars += chars;
  }

  void EndBlock() {
    if (block_.chars > 0) page_.blocks.push_back(block_);
    block_ = {};
  }

  Page& page_;
  const Dom& dom_;
  Block block_;
};

}  // namespace

std::string Page::VisibleText(NodeId first, NodeId end) const {
  std::string text;
  for (NodeId node = first; node < end; ++node) {
    if (Hidden(node)) continue;
    if (dom.tag(node) == Tag::kText) text += dom.text(node);
    if (dom.tag(node) == Tag::kBreak || IsBlock(dom.tag(node))) text += ' ';
  }
  return CollapseSpaces(text);
}

Page LayOut(Dom dom) {
  Page page{.dom = std::move(dom)};
  page.hints.resize(page.dom.size());
  for (NodeId node = 0; node < page.dom.size(); ++node) {
    if (page.dom.tag(node) != Tag::kText) page.hints[node] = HintsOf(page.dom, node);
  }
  page.visibility = FindVisibility(page.dom, page.hints);
  page.flow.resize(page.dom.size(), Flow::kInline);
  BlockFinder(page).Run();
  return page;
}

}  // namespace discern::extract
