#include "extract/visibility.h"

#include <unordered_set>

#include "extract/formula.h"
#include "extract/styles.h"
#include "extract/words.h"

namespace discern::extract {
namespace {

enum class ClassEffect : std::uint8_t { kHides, kForScreenReaders, kDecoration };

const WordTable<ClassEffect>& ClassEffects() {
  static const WordTable<ClassEffect> kEffects = {
      {ClassEffect::kHides, "hidden hide d-none is-hidden u-hidden invisible display-none"},
      {ClassEffect::kForScreenReaders,
       "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only show-for-sr "
       "a-offscreen u-sronly element-invisible assistive-text v-visible-sr"},
      {ClassEffect::kDecoration,
       "headerlink hash-link header-anchor anchorjs-link mw-editsection viewcode-link katex-html "
       "mathjax_preview linenos lineno linenodiv line-numbers-rows hljs-ln-numbers lnt ln "
       "react-syntax-highlighter-line-number material-icons material-symbols-outlined"},
  };
  return kEffects;
}

// `md:block` or `d-lg-flex`: hidden on a phone, shown on a wider screen.
bool ShowsOnWideScreens(std::string_view name) {
  const bool responsive = name.contains(':') || (name.starts_with("d-") && name.rfind('-') > 1);
  return responsive &&
         (name.ends_with("block") || name.ends_with("flex") || name.ends_with("grid") ||
          name.ends_with("inline") || name.ends_with("cell"));
}

bool NeverRendered(const Dom& dom, NodeId node) {
  switch (dom.tag(node)) {
    case Tag::kScript:
      return !IsMath(dom, node);
    case Tag::kTemplate:
      return !dom.Has(node, Attribute::kShadowRoot);
    case Tag::kDialog:
      return !dom.Has(node, Attribute::kOpen);
    case Tag::kButton:
      return dom.Get(node, Attribute::kClass).contains("copy") ||
             dom.Get(node, Attribute::kId).contains("copy");
    case Tag::kStyle:
    case Tag::kTitle:
    case Tag::kOpaque:
      return true;
    default:
      return false;
  }
}

class Inspector {
 public:
  Inspector(const Dom& dom, const std::vector<Hints>& hints)
      : dom_(dom), hints_(hints), rules_(dom), text_before_(dom.size() + 1) {
    NodeId skipped_until = 0;
    for (NodeId node = 0; node < dom.size(); ++node) {
      text_before_[node + 1] = text_before_[node];
      if (node < skipped_until) continue;
      if (dom.tag(node) == Tag::kText) {
        text_before_[node + 1] += static_cast<std::uint32_t>(
            std::ranges::count_if(dom.text(node), [](char c) { return !IsSpace(c); }));
      } else if (NeverRendered(dom, node)) {
        skipped_until = dom.end(node);
      } else {
        ForEachToken(dom.Get(node, Attribute::kControls),
                     [&](std::string_view id) { controlled_.insert(id); });
      }
    }
  }

  [[nodiscard]] Visibility Of(NodeId element) const {
    if (NeverRendered(dom_, element)) return Visibility::kHidden;
    if (dom_.tag(element) == Tag::kNoScript) {
      constexpr double kFallbackShare = 0.5;
      return ShareOfText(element) > kFallbackShare ? Visibility::kShown : Visibility::kHidden;
    }
    bool by_class = false;
    bool responsive = false;
    bool decoration = false;
    const std::string_view classes = dom_.Get(element, Attribute::kClass);
    ForEachToken(classes, [&](std::string_view name) {
      const auto effect = ClassEffects().Find(name);
      decoration |= effect && *effect != ClassEffect::kHides;
      by_class |= effect == ClassEffect::kHides || rules_.HidesClass(name);
      responsive |= ShowsOnWideScreens(name);
    });
    if (decoration) return Visibility::kHidden;
    const bool concealed = (by_class && !responsive) || dom_.Has(element, Attribute::kHidden) ||
                           rules_.HidesId(dom_.Get(element, Attribute::kId)) ||
                           DeclarationsConceal(dom_.Get(element, Attribute::kStyle)) ||
                           IsAriaHidden(element);
    if (!concealed || IsRevealedOnLoad(element) || WrapsMath(element)) return Visibility::kShown;
    return IsFolded(element) ? Visibility::kFolded : Visibility::kHidden;
  }

 private:
  [[nodiscard]] double ShareOfText(NodeId node) const {
    return (text_before_[dom_.end(node)] - text_before_[node]) / (text_before_.back() + 1.0);
  }

  [[nodiscard]] bool IsForScreenReaders(NodeId node) const {
    bool found = false;
    ForEachToken(dom_.Get(node, Attribute::kClass), [&](std::string_view name) {
      found |= ClassEffects().Find(name) == ClassEffect::kForScreenReaders;
    });
    return found;
  }

  // The first few siblings of `node`: enough to find a twin, and bounded in a long list.
  template <typename Predicate>
  [[nodiscard]] bool AnyEarlySibling(NodeId node, const Predicate& matches) const {
    int remaining = 6;
    for (const NodeId sibling : dom_.children(dom_.parent(node))) {
      if (remaining-- == 0) break;
      if (sibling != node && matches(sibling)) return true;
    }
    return false;
  }

  // Marks icons and duplicates, unless it is the sighted half of a pair with a screen-reader text.
  [[nodiscard]] bool IsAriaHidden(NodeId node) const {
    return dom_.Get(node, Attribute::kAriaHidden) == "true" &&
           !AnyEarlySibling(node, [&](NodeId sibling) { return IsForScreenReaders(sibling); });
  }

  // Math renderers hide the MathML and show a drawing of it; the MathML is the readable one.
  [[nodiscard]] bool WrapsMath(NodeId node) const {
    return node + 1 < dom_.end(node) && dom_.tag(node + 1) == Tag::kMath &&
           dom_.end(node + 1) + 1 >= dom_.end(node);
  }

  // A page that stays hidden until its scripts have run, or a part that React streams in.
  [[nodiscard]] bool IsRevealedOnLoad(NodeId node) const {
    if (node == 0 || dom_.tag(node) == Tag::kBody) return true;
    if (dom_.Get(node, Attribute::kId).starts_with("S:")) return true;
    constexpr double kMostOfPage = 0.5;
    constexpr double kWholePage = 0.95;
    if (ShareOfText(node) < kMostOfPage) return false;
    if (ShareOfText(node) > kWholePage && IsBlock(dom_.tag(node)) && dom_.end(node) > node + 20) {
      return true;
    }
    for (NodeId i = node; i < dom_.end(node); ++i) {
      if (dom_.tag(i) == Tag::kH1 || dom_.tag(i) == Tag::kMain) return true;
    }
    return false;
  }

  [[nodiscard]] bool IsFolded(NodeId node) const {
    if (!IsBlock(dom_.tag(node)) && dom_.end(node) <= node + 2) return false;
    const NodeId parent = dom_.parent(node);
    const auto unfolds = [&](NodeId sibling) {
      return sibling < node &&
             (dom_.Has(sibling, Attribute::kExpanded) || dom_.tag(sibling) == Tag::kButton);
    };
    return dom_.Get(node, Attribute::kHidden) == "until-found" ||
           controlled_.contains(dom_.Get(node, Attribute::kId)) ||
           (hints_[node] & Bits(Hint::kFold)) != 0 ||
           ((hints_[parent] & Bits(Hint::kFold)) != 0 && dom_.tag(parent) != Tag::kDetails) ||
           (dom_.Get(node, Attribute::kRole) == "region" &&
            dom_.Has(node, Attribute::kLabelledBy)) ||
           AnyEarlySibling(node, unfolds);
  }

  const Dom& dom_;
  const std::vector<Hints>& hints_;
  ConcealingRules rules_;
  std::vector<std::uint32_t> text_before_;  // non-space bytes in the nodes before each one
  std::unordered_set<std::string_view> controlled_;
};

}  // namespace

std::vector<Visibility> FindVisibility(const Dom& dom, const std::vector<Hints>& hints) {
  const Inspector inspector(dom, hints);
  std::vector<Visibility> visibility(dom.size(), Visibility::kShown);
  for (NodeId node = 1; node < dom.size(); ++node) {
    visibility[node] = visibility[dom.parent(node)];
    if (visibility[node] != Visibility::kHidden && dom.tag(node) != Tag::kText) {
      visibility[node] = std::max(visibility[node], inspector.Of(node));
    }
  }
  return visibility;
}

}  // namespace discern::extract
