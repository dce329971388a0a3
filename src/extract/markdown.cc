#include "extract/markdown.h"

#include <charconv>

#include "base/utf8.h"
#include "extract/code.h"
#include "extract/formula.h"
#include "extract/links.h"
#include "extract/table.h"
#include "extract/words.h"

namespace discern::extract {
namespace {

using Gap = Writer::Gap;

// The nodes of kept blocks, what lies between two kept blocks (pictures, rules), and the ancestors
// of all those.
std::vector<bool> NodesToWrite(const Page& page, const std::vector<bool>& kept) {
  const Dom& dom = page.dom;
  std::vector<bool> wanted(dom.size());
  for (std::size_t i = 0; i < page.blocks.size(); ++i) {
    if (!kept[i]) continue;
    const Block& block = page.blocks[i];
    const bool is_last = i + 1 == page.blocks.size();
    const NodeId previous_end = i == 0 ? 0 : dom.end(page.blocks[i - 1].last);
    const NodeId next = is_last ? dom.size() : page.blocks[i + 1].first;
    const NodeId begin = std::max(previous_end, block.box);
    const NodeId end = is_last || kept[i + 1] ? next : std::min(next, dom.end(block.box));
    std::fill(wanted.begin() + begin, wanted.begin() + end, true);
  }
  for (NodeId node = dom.size(); node-- > 0;) {
    if (page.Hidden(node)) wanted[node] = false;
    if (wanted[node]) wanted[dom.parent(node)] = true;
  }
  return wanted;
}

struct Job {
  const Page& page;
  std::vector<bool> wanted;
  Markup markup;
  const std::string& base_url;
  // A short link can stand for a long address, so past this many bytes links become plain text.
  std::size_t link_bytes_left = std::size_t{8} << 20U;
};

class Renderer {
 public:
  explicit Renderer(Job& job) : job_(job), dom_(job.page.dom), out_(job.markup) {}

  std::string WritePage() && {
    Children(0);
    return std::move(out_).Finish();
  }

 private:
  [[nodiscard]] bool markdown() const { return job_.markup == Markup::kMarkdown; }

  std::string UrlIn(NodeId node, Attribute attribute) {
    if (!markdown() || job_.link_bytes_left == 0) return "";
    std::string url = AbsoluteUrl(dom_.Get(node, attribute), job_.base_url);
    job_.link_bytes_left -= std::min(url.size(), job_.link_bytes_left);
    return url;
  }

  void Children(NodeId parent) {
    NodeId previous = 0;
    for (const NodeId node : dom_.children(parent)) {
      if (!job_.wanted[node]) continue;
      if (previous != 0 && AreSetApart(previous, node)) out_.Separate(Gap::kSpace);
      Write(node);
      previous = node;
    }
  }

  // Style sheets often space out neighbours that the markup runs together.
  [[nodiscard]] bool AreSetApart(NodeId left, NodeId right) const {
    if (dom_.tag(left) == Tag::kText || dom_.tag(right) == Tag::kText) return false;
    if (dom_.tag(right) == Tag::kSuperscript || dom_.tag(right) == Tag::kSubscript) return false;
    if (dom_.Get(right, Attribute::kRole) == "tab") return true;
    if (dom_.tag(left) == Tag::kAnchor && dom_.tag(right) == Tag::kAnchor) {
      return dom_.Get(left, Attribute::kHref) != dom_.Get(right, Attribute::kHref);
    }
    NodeId text = right;
    while (text < dom_.end(right) && dom_.tag(text) != Tag::kText) ++text;
    if (text == dom_.end(right) || dom_.text(text).empty()) return false;
    const char next = dom_.text(text).front();
    const char last = out_.last();
    if ((IsLower(last) || last == ')' || last == ':') &&
        (IsUpper(next) || IsDigit(next) || next == '$'))
      return true;
    // Two styled labels, unless either is a single letter, as in a drop cap.
    const bool labels = dom_.Has(left, Attribute::kClass) && dom_.Has(right, Attribute::kClass);
    return labels && IsAlnum(last) && IsAlnum(next) && dom_.text(text).size() > 1 &&
           dom_.TextBelow(left).size() > 1;
  }

  void Write(NodeId node) {
    const Tag tag = dom_.tag(node);
    if (tag == Tag::kText) return out_.Text(dom_.text(node));
    if (IsMath(dom_, node)) return Formula(node);
    switch (job_.page.flow[node]) {
      case Flow::kInline:
        return Inline(node);
      case Flow::kCode:
        return Listing(node);
      case Flow::kTable:
        return Table(node);
      case Flow::kBlock:
        break;
    }
    if (tag == Tag::kItem) return Item(node);
    const bool is_list = tag == Tag::kBullets || tag == Tag::kNumbers;
    const Gap gap = item_depth_ > 0 && (is_list || StaysTight(node)) ? Gap::kLine : Gap::kParagraph;
    out_.Separate(gap);
    if (is_list) {
      List(node);
    } else if (IsHeading(tag) && !one_line_) {
      Heading(node);
    } else if (tag == Tag::kQuote && markdown() && !one_line_) {
      out_.Indent("> ", "> ");
      Children(node);
      out_.Outdent();
    } else {
      Children(node);
    }
    out_.Separate(gap);
  }

  // Inside a list item, wrappers and a first paragraph need no blank line.
  [[nodiscard]] bool StaysTight(NodeId node) const {
    return dom_.tag(node) == Tag::kDivision ||
           (dom_.tag(node) == Tag::kParagraph && node <= dom_.parent(node) + 2);
  }

  void Inline(NodeId node) {
    switch (dom_.tag(node)) {
      case Tag::kBreak:
        return out_.BreakLine();
      case Tag::kImage:
        return Image(node);
      case Tag::kAnchor:
        return Link(node);
      case Tag::kCode:
        return Code(node);
      case Tag::kStrong:
        return Marked(node, "**", strong_);
      case Tag::kEmphasis:
        return Marked(node, "*", emphasized_);
      case Tag::kStrike:
        return Marked(node, "~~", struck_);
      case Tag::kSuperscript:
        return Script(node, "^");
      case Tag::kSubscript:
        return Script(node, "_");
      case Tag::kInput:
        if (markdown() && item_depth_ > 0 && dom_.Get(node, Attribute::kType) == "checkbox") {
          out_.Literal(dom_.Has(node, Attribute::kChecked) ? "[x]" : "[ ]");
          out_.Separate(Gap::kSpace);
        }
        return;
      default:
        return Children(node);
    }
  }

  void Between(NodeId node, std::string opening, std::string closing, bool& inside) {
    if (!markdown() || inside) return Children(node);
    inside = true;
    out_.OpenMark(std::move(opening), std::move(closing));
    Children(node);
    out_.CloseMark();
    inside = false;
  }

  void Marked(NodeId node, const std::string& mark, bool& inside) {
    Between(node, mark, mark, inside);
  }

  // 10<sup>3</sup> must not become 103. Footnote references are left as they are.
  void Script(NodeId node, const std::string& sign) {
    const bool plain = dom_.end(node) == node + 2 && dom_.tag(node + 1) == Tag::kText;
    const std::string_view text = plain ? Trim(dom_.text(node + 1)) : "";
    const bool ordinal = text == "st" || text == "nd" || text == "rd" || text == "th";
    const bool operand = !text.empty() && (IsAlnum(text.back()) || text.back() == ')');
    if (!operand || ordinal) return Children(node);
    const bool simple = std::ranges::all_of(text, IsAlnum);
    out_.OpenMark(simple ? sign : sign + "(", simple ? "" : ")");
    Children(node);
    out_.CloseMark();
  }

  void Link(NodeId node) {
    const std::string_view reference = dom_.Get(node, Attribute::kHref);
    if (reference.contains('#') && dom_.end(node) <= node + 3) {
      const std::string label = CollapseSpaces(dom_.TextBelow(node));
      for (const std::string_view permalink : {"#", "¶", "§", "🔗", "\u200b", "↩"}) {
        if (label == permalink) return;
      }
    }
    const std::string url = UrlIn(node, Attribute::kHref);
    if (url.empty()) return Children(node);
    Between(node, "[", "](" + url + ")", linked_);
  }

  void Image(NodeId node) {
    const std::string description = CollapseSpaces(dom_.Get(node, Attribute::kAlt));
    if (description.empty()) return;
    const bool is_symbol = CountCodePoints(description) <= 2 && description.size() > 2;
    if (is_symbol) return out_.Text(description);
    const Hints ornament = Bits(Hint::kProfile, Hint::kAuthor, Hint::kAction) | kChrome;
    const Hints hints = job_.page.hints[node] | job_.page.hints[dom_.parent(node)];
    if (!markdown() || (hints & ornament) != 0) return;
    const std::string url = UrlIn(node, Attribute::kSource);
    if (url.empty()) return;
    out_.OpenMark("![", "](" + url + ")");
    out_.Text(description);
    out_.CloseMark();
  }

  void Code(NodeId node) {
    const std::string code = ListingText(job_.page, node);
    if (!code.empty() && IsSpace(code.front())) out_.Separate(Gap::kSpace);
    const bool is_link = !linked_ && !code.empty() && dom_.tag(node + 1) == Tag::kAnchor &&
                         dom_.end(node + 1) == dom_.end(node);
    const std::string url = is_link ? UrlIn(node + 1, Attribute::kHref) : "";
    if (!url.empty()) out_.OpenMark("[", "](" + url + ")");
    out_.Literal(markdown() ? InlineCode(CollapseSpaces(code)) : CollapseSpaces(code));
    if (!url.empty()) out_.CloseMark();
    const NodeId last = dom_.end(node) - 1;
    if (dom_.tag(last) == Tag::kText && dom_.text(last).ends_with(' ')) out_.Separate(Gap::kSpace);
  }

  void Formula(NodeId node) {
    const std::string tex = TexOf(dom_, node);
    if (tex.empty()) return;
    const bool display = IsDisplayMath(dom_, node);
    const std::string delimiter(markdown() ? 1 + static_cast<std::size_t>(display) : 0, '$');
    if (display) out_.Separate(Gap::kParagraph);
    out_.Literal(delimiter + tex + delimiter);
    if (display) out_.Separate(Gap::kParagraph);
  }

  void Listing(NodeId node) {
    const std::string code = ListingText(job_.page, node);
    if (code.empty()) return;
    if (!one_line_)
      return out_.Lines(markdown() ? Fenced(code, ListingLanguage(dom_, node)) : code);
    for (const std::string_view line : SplitLines(code)) {
      out_.Separate(Gap::kLine);
      out_.Literal(markdown() ? InlineCode(line) : std::string(line));
    }
    out_.Separate(Gap::kLine);
  }

  void Table(NodeId table) {
    // Captions, and text that stands outside any cell, go before the table.
    for (NodeId node = table + 1; node < dom_.end(table); ++node) {
      if (IsCell(dom_.tag(node))) {
        node = dom_.end(node) - 1;
      } else if (dom_.tag(node) == Tag::kText && job_.wanted[node]) {
        out_.Text(dom_.text(node));
      } else if (dom_.tag(node) == Tag::kCaption) {
        out_.Separate(Gap::kParagraph);
      }
    }
    const std::string lines = WriteTable(job_.page, table, job_.markup, [this](NodeId cell) {
      Renderer inner(job_);
      inner.one_line_ = true;
      inner.out_.JoinLinesWith(markdown() ? "<br>" : " ");
      inner.Children(cell);
      return std::move(inner.out_).Finish();
    });
    if (!lines.empty()) out_.Lines(lines);
  }

  void Heading(NodeId node) {
    const auto level =
        static_cast<std::size_t>(dom_.tag(node)) - static_cast<std::size_t>(Tag::kH1);
    // An unclosed heading can hold the rest of the page.
    constexpr NodeId kLargestHeading = 60;
    if (dom_.end(node) > node + kLargestHeading) return Children(node);
    out_.Indent(markdown() ? std::string(level + 1, '#') + " " : "", "");
    out_.JoinLinesWith(" ");
    one_line_ = true;
    const bool was_strong = std::exchange(strong_, true);
    Children(node);
    strong_ = was_strong;
    one_line_ = false;
    out_.JoinLinesWith("");
    out_.Outdent();
  }

  void List(NodeId node) {
    const std::optional<int> outer = next_number_;
    next_number_.reset();
    if (dom_.tag(node) == Tag::kNumbers) {
      const std::string_view text = dom_.Get(node, Attribute::kStart).substr(0, 8);
      int start = 1;
      std::from_chars(text.data(), text.data() + text.size(), start);
      next_number_ = start;
    }
    Children(node);
    next_number_ = outer;
  }

  void Item(NodeId node) {
    std::string marker = next_number_ ? std::to_string((*next_number_)++) + ". " : "- ";
    // Forums wrap whole posts in list items, which are no list to a reader.
    const bool is_post = (job_.page.hints[node] & Bits(Hint::kPost, Hint::kComment)) != 0;
    const bool listed = markdown() && !one_line_ && !is_post;
    out_.Separate(is_post ? Gap::kParagraph : Gap::kLine);
    if (listed) out_.Indent(marker, std::string(marker.size(), ' '));
    item_depth_ += is_post ? 0 : 1;
    Children(node);
    item_depth_ -= is_post ? 0 : 1;
    if (listed) out_.Outdent();
    out_.Separate(Gap::kLine);
  }

  Job& job_;
  const Dom& dom_;
  Writer out_;
  std::optional<int> next_number_;
  int item_depth_ = 0;
  bool one_line_ = false;  // in a heading or a cell
  bool strong_ = false;
  bool emphasized_ = false;
  bool struck_ = false;
  bool linked_ = false;
};

}  // namespace

std::string Render(const Page& page, const std::vector<bool>& kept, Markup markup,
                   const std::string& base_url) {
  Job job{page, NodesToWrite(page, kept), markup, base_url};
  return Renderer(job).WritePage();
}

}  // namespace discern::extract
