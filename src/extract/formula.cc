#include "extract/formula.h"

#include <vector>

#include "extract/words.h"

namespace discern::extract {
namespace {

std::string FromMathMl(const Dom& dom, NodeId node) {
  if (dom.tag(node) == Tag::kText) return CollapseSpaces(dom.text(node));
  const std::string_view name = dom.Get(node, Attribute::kName);
  if (name.starts_with("annotation") || name == "mphantom") return "";

  std::vector<std::string> parts;
  for (const NodeId child : dom.children(node)) {
    std::string part = FromMathMl(dom, child);
    if (dom.tag(child) != Tag::kText || !part.empty()) parts.push_back(std::move(part));
  }
  const auto group = [&](std::size_t i) { return "{" + parts[i] + "}"; };
  if (parts.size() == 2) {
    if (name == "mfrac") return "\\frac" + group(0) + group(1);
    if (name == "mroot") return "\\sqrt[" + parts[1] + "]" + group(0);
    if (name == "msup" || name == "mover") return parts[0] + "^" + group(1);
    if (name == "msub" || name == "munder") return parts[0] + "_" + group(1);
  }
  if (parts.size() == 3 && (name == "msubsup" || name == "munderover")) {
    return parts[0] + "_" + group(1) + "^" + group(2);
  }
  std::string joined;
  for (const std::string& part : parts) {
    if (!joined.empty() && name == "mtr") joined += " & ";
    if (!joined.empty() && name == "mtable") joined += " \\\\ ";
    joined += part;
  }
  if (name == "msqrt") return "\\sqrt{" + joined + "}";
  if (name == "mtext") return "\\text{" + joined + "}";
  if (name == "mtable") return "\\begin{matrix}" + joined + "\\end{matrix}";
  return joined;
}

}  // namespace

bool IsMath(const Dom& dom, NodeId node) {
  switch (dom.tag(node)) {
    case Tag::kMath:
      return true;
    case Tag::kScript:
      return dom.Get(node, Attribute::kType).starts_with("math/tex");
    case Tag::kImage: {
      const std::string_view classes = dom.Get(node, Attribute::kClass);
      return HasToken(classes, "math") || HasToken(classes, "latex") || HasToken(classes, "tex");
    }
    default:
      return false;
  }
}

bool IsDisplayMath(const Dom& dom, NodeId node) {
  return dom.Get(node, Attribute::kDisplay) == "block" ||
         dom.Get(node, Attribute::kType).contains("mode=display");
}

std::string TexOf(const Dom& dom, NodeId node) {
  if (dom.tag(node) == Tag::kScript) return CollapseSpaces(dom.TextBelow(node));
  for (NodeId i = node; i < dom.end(node); ++i) {
    if (dom.Get(i, Attribute::kEncoding) == "application/x-tex") {
      return CollapseSpaces(dom.TextBelow(i));
    }
  }
  const std::string_view alternative = dom.Get(node, Attribute::kAlt);
  return alternative.empty() ? FromMathMl(dom, node) : CollapseSpaces(alternative);
}

}  // namespace discern::extract
