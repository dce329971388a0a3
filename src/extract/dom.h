#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace discern::extract {

// Elements that are treated alike share a tag. Block elements come last; see IsBlock.
enum class Tag : std::uint8_t {
  kText,
  kSpan,  // any inline element with no meaning of its own, custom elements included
  kAnchor,
  kStrong,
  kEmphasis,
  kStrike,
  kCode,
  kSuperscript,
  kSubscript,
  kTime,
  kLabel,
  kBreak,
  kImage,
  kInput,
  kMath,
  kMathPart,  // anything inside <math>; Attribute::kName holds the element's name
  kMeta,
  kBase,
  kTitle,
  kScript,
  kStyle,
  kTemplate,
  kOpaque,  // video, iframe, select...: what is written inside is not shown as text
  kButton,
  kDivision,
  kBody,
  kMain,
  kArticle,
  kSection,
  kNav,
  kAside,
  kHeader,
  kFooter,
  kForm,
  kDialog,
  kNoScript,
  kParagraph,
  kH1,
  kH2,
  kH3,
  kH4,
  kH5,
  kH6,
  kPre,
  kQuote,
  kBullets,
  kNumbers,
  kItem,
  kTerm,
  kDefinition,
  kDetails,
  kSummary,
  kFigure,
  kCaption,
  kRule,
  kTable,
  kRowGroup,
  kRow,
  kCell,
  kHeaderCell,
};

constexpr bool IsBlock(Tag tag) { return tag >= Tag::kDivision; }
constexpr bool IsHeading(Tag tag) { return tag >= Tag::kH1 && tag <= Tag::kH6; }
constexpr bool IsCell(Tag tag) { return tag == Tag::kCell || tag == Tag::kHeaderCell; }

// The only attributes that are stored. Synonyms share one.
enum class Attribute : std::uint8_t {
  kClass,
  kId,
  kRole,
  kItemProperty,
  kComponent,  // data-testid and its kin, or the name of a custom element
  kStyle,
  kHidden,
  kAriaHidden,
  kAriaLabel,
  kLabelledBy,
  kControls,
  kExpanded,
  kOpen,
  kHref,
  kSource,
  kAlt,
  kName,  // also `property` and `http-equiv`, on <meta>
  kContent,
  kType,
  kMedia,
  kChecked,
  kDateTime,
  kLanguage,
  kColumnSpan,
  kRowSpan,
  kStart,
  kDisplay,
  kEncoding,
  kShadowRoot,
};

using NodeId = std::uint32_t;

// An HTML tree in document order: the subtree of `node` is the range [node, end(node)).
// Node 0 is the root and its own parent. No node is deeper than kMaxDepth, so recursion is safe.
class Dom {
 public:
  static constexpr std::size_t kMaxDepth = 200;

  class Children {
   public:
    struct Iterator {
      const Dom* dom;
      NodeId node;
      NodeId operator*() const { return node; }
      void operator++() { node = dom->end(node); }
      bool operator!=(const Iterator& other) const { return node != other.node; }
    };
    Children(const Dom& dom, NodeId parent) : dom_(&dom), parent_(parent) {}
    [[nodiscard]] Iterator begin() const { return {dom_, parent_ + 1}; }
    [[nodiscard]] Iterator end() const { return {dom_, dom_->end(parent_)}; }

   private:
    const Dom* dom_;
    NodeId parent_;
  };

  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] Tag tag(NodeId node) const { return nodes_[node].tag; }
  [[nodiscard]] NodeId parent(NodeId node) const { return nodes_[node].parent; }
  [[nodiscard]] NodeId end(NodeId node) const { return nodes_[node].end; }
  [[nodiscard]] Children children(NodeId node) const { return {*this, node}; }
  [[nodiscard]] bool Contains(NodeId outer, NodeId inner) const {
    return outer <= inner && inner < end(outer);
  }

  // The characters of a kText node.
  [[nodiscard]] std::string_view text(NodeId node) const {
    return {strings_.data() + nodes_[node].first, nodes_[node].count};
  }
  // All text below `node`, hidden or not, with white space as written.
  [[nodiscard]] std::string TextBelow(NodeId node) const;

  [[nodiscard]] std::optional<std::string_view> Find(NodeId node, Attribute name) const {
    const Node& element = nodes_[node];
    if (element.tag == Tag::kText) return std::nullopt;
    for (std::uint32_t i = element.first; i < element.first + element.count; ++i) {
      if (values_[i].name == name) {
        return std::string_view(strings_.data() + values_[i].offset, values_[i].length);
      }
    }
    return std::nullopt;
  }
  [[nodiscard]] bool Has(NodeId node, Attribute name) const { return Find(node, name).has_value(); }
  // Empty when absent.
  [[nodiscard]] std::string_view Get(NodeId node, Attribute name) const {
    return Find(node, name).value_or(std::string_view());
  }

 private:
  friend class DomBuilder;

  struct Node {
    NodeId parent;
    NodeId end;
    std::uint32_t first;  // into strings_ for text, into values_ for an element
    std::uint32_t count;
    Tag tag;
  };
  struct Value {
    std::uint32_t offset;
    std::uint32_t length;
    Attribute name;
  };

  std::vector<Node> nodes_;
  std::vector<Value> values_;
  std::string strings_;
};

// Unknown names are kSpan.
Tag TagNamed(std::string_view name);
std::optional<Attribute> AttributeNamed(std::string_view name);

}  // namespace discern::extract
