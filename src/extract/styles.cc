#include "extract/styles.h"

#include <charconv>
#include <optional>
#include <vector>

#include "base/strings.h"
#include "extract/words.h"

namespace discern::extract {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

template <typename Visit>
void ForEachPart(std::string_view text, char separator, const Visit& visit) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    visit(Trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::optional<double> LeadingNumber(std::string_view value) {
  double number = 0;
  const auto parsed = std::from_chars(value.data(), value.data() + value.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::string ColorOf(std::string_view value) {
  std::string color = ToLower(value);
  std::erase(color, ' ');
  if (color == "white" || color == "#ffffff" || color == "rgb(255,255,255)") return "#fff";
  if (color == "black" || color == "#000000" || color == "rgb(0,0,0)") return "#000";
  return color;
}

enum class Property : std::uint8_t {
  kDisplay,
  kVisibility,
  kOpacity,
  kAnimation,
  kFontSize,
  kOffset,
  kExtent,
  kOverflow,
  kPadding,
  kClip,
  kColor,
  kBackground,
};

// The last part of a selector, without pseudo-classes: `.a > p.b:hover` gives `p.b`.
std::string_view SubjectOf(std::string_view selector) {
  selector.remove_prefix(selector.find_last_of(" >+~") + 1);
  return selector.substr(0, selector.find_first_of(":["));
}

std::string_view WithoutLeadingComments(std::string_view text) {
  const std::size_t end = text.rfind("*/");
  return Trim(end == kNone ? text : text.substr(end + 2));
}

struct Rule {
  std::string_view selectors;
  std::string_view declarations;
  bool conditional;  // inside @media or the like
};

template <typename Visit>
void ForEachRule(std::string_view sheet, const Visit& visit) {
  int depth = 0;
  std::size_t start = 0;
  std::string_view selectors;
  for (std::size_t i = 0; i < sheet.size(); ++i) {
    if (sheet[i] != '{' && sheet[i] != '}') continue;
    const std::string_view before = sheet.substr(start, i - start);
    start = i + 1;
    if (sheet[i] == '{') {
      selectors = before;
      ++depth;
    } else if (depth > 0) {
      --depth;
      if (!selectors.empty()) visit(Rule{selectors, before, depth > 0});
      selectors = {};
    }
  }
}

}  // namespace

bool DeclarationsConceal(std::string_view declarations) {
  using enum Property;
  static const WordTable<Property> kProperties = {
      {kDisplay, "display"},
      {kVisibility, "visibility"},
      {kOpacity, "opacity"},
      {kAnimation, "transform transition animation will-change -webkit-transform"},
      {kFontSize, "font-size"},
      {kOffset, "left right top text-indent margin-left"},
      {kExtent, "height width max-height max-width"},
      {kOverflow, "overflow"},
      {kPadding, "padding-bottom padding-top"},
      {kClip, "clip"},
      {kColor, "color"},
      {kBackground, "background background-color"},
  };
  constexpr double kOffScreen = -999;
  bool concealed = false;
  bool transparent = false;
  bool animated = false;
  bool collapsed = false;
  bool clipped = false;
  bool padded = false;
  std::string_view color;
  std::string_view background;
  ForEachPart(declarations, ';', [&](std::string_view declaration) {
    const std::size_t colon = declaration.find(':');
    const auto property = kProperties.Find(Trim(declaration.substr(0, colon)));
    if (colon == kNone || !property) return;
    std::string_view value = declaration.substr(colon + 1);
    value = Trim(value.substr(0, value.find('!')));
    const double number = LeadingNumber(value).value_or(1000);
    const bool tiny = number == 0 || (number <= 1 && value.ends_with("px"));
    switch (*property) {
      case kDisplay:
        concealed |= EqualsIgnoringCase(value, "none");
        break;
      case kVisibility:
        concealed |= EqualsIgnoringCase(value, "hidden") || EqualsIgnoringCase(value, "collapse");
        break;
      case kOpacity:
        transparent = number == 0;
        break;
      case kAnimation:
        animated = true;
        break;
      case kFontSize:
        concealed |= tiny;
        break;
      case kOffset:
        concealed |= number <= kOffScreen;
        break;
      case kExtent:
        collapsed |= tiny;
        break;
      case kOverflow:
        clipped = EqualsIgnoringCase(value, "hidden");
        break;
      case kPadding:
        padded = true;
        break;
      case kClip:
        concealed |= value.starts_with("rect(0") || value.starts_with("rect(1px");
        break;
      case kColor:
        color = value;
        break;
      case kBackground:
        background = value;
        break;
    }
  });
  const bool blends =
      !color.empty() &&
      (background.empty() ? color == "transparent"
                          : color != "inherit" && ColorOf(color) == ColorOf(background));
  // Transparent and animated is text that fades in on scrolling.
  return concealed || blends || (transparent && !animated) || (collapsed && clipped && !padded);
}

ConcealingRules::ConcealingRules(const Dom& dom) {
  std::vector<std::string_view> displayed;
  const auto read_rule = [&](const Rule& rule) {
    const bool conceals = DeclarationsConceal(rule.declarations);
    if (!conceals) {
      const auto sets = [&](std::string_view name) { return rule.declarations.contains(name); };
      if (sets("display") || sets("visibility") || sets("opacity") || sets("max-height")) {
        displayed.push_back(rule.selectors);
      }
    } else if (!rule.conditional) {
      ForEachPart(WithoutLeadingComments(rule.selectors), ',', [&](std::string_view selector) {
        const std::size_t mark = selector.find_first_of(".#");
        if (mark == kNone || SubjectOf(selector) != selector) return;
        (selector[mark] == '.' ? classes_ : ids_).insert(selector.substr(mark + 1));
      });
    }
  };
  for (NodeId node = 0; node < dom.size(); ++node) {
    if (dom.tag(node) != Tag::kStyle || dom.tag(dom.parent(node)) == Tag::kNoScript) continue;
    const std::string_view media = dom.Get(node, Attribute::kMedia);
    if (!media.empty() && media != "all" && media != "screen") continue;
    for (const NodeId sheet : dom.children(node)) {
      if (dom.tag(sheet) == Tag::kText) ForEachRule(dom.text(sheet), read_rule);
    }
  }
  if (classes_.empty() && ids_.empty()) return;
  for (const std::string_view selectors : displayed) {
    ForEachPart(selectors, ',', [&](std::string_view selector) {
      ForEachPart(SubjectOf(selector), '.', [&](std::string_view name) {
        name.starts_with('#') ? ids_.erase(name.substr(1)) : classes_.erase(name);
      });
    });
  }
}

}  // namespace discern::extract
