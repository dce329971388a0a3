#include "extract/dom.h"

#include "extract/words.h"

namespace discern::extract {

std::string Dom::TextBelow(NodeId node) const {
  std::string all;
  for (NodeId i = node; i < end(node); ++i) {
    if (tag(i) == Tag::kText) all += text(i);
  }
  return all;
}

Tag TagNamed(std::string_view name) {
  using enum Tag;
  static const WordTable<Tag> kTags = {
      {kAnchor, "a"},
      {kStrong, "b strong"},
      {kEmphasis, "i em"},
      {kStrike, "s del strike"},
      {kCode, "code kbd samp tt"},
      {kSuperscript, "sup"},
      {kSubscript, "sub"},
      {kTime, "time"},
      {kLabel, "label"},
      {kBreak, "br"},
      {kImage, "img"},
      {kInput, "input"},
      {kMath, "math"},
      {kMeta, "meta"},
      {kBase, "base"},
      {kTitle, "title"},
      {kScript, "script"},
      {kStyle, "style"},
      {kTemplate, "template"},
      {kOpaque,
       "svg video audio iframe canvas object select datalist textarea noembed noframes rp"},
      {kButton, "button"},
      {kDivision, "div center address hgroup fieldset legend dl"},
      {kBody, "body"},
      {kMain, "main"},
      {kArticle, "article"},
      {kSection, "section"},
      {kNav, "nav"},
      {kAside, "aside"},
      {kHeader, "header"},
      {kFooter, "footer"},
      {kForm, "form"},
      {kDialog, "dialog"},
      {kNoScript, "noscript"},
      {kParagraph, "p"},
      {kH1, "h1"},
      {kH2, "h2"},
      {kH3, "h3"},
      {kH4, "h4"},
      {kH5, "h5"},
      {kH6, "h6"},
      {kPre, "pre xmp listing"},
      {kQuote, "blockquote"},
      {kBullets, "ul menu dir"},
      {kNumbers, "ol"},
      {kItem, "li"},
      {kTerm, "dt"},
      {kDefinition, "dd"},
      {kDetails, "details"},
      {kSummary, "summary"},
      {kFigure, "figure"},
      {kCaption, "figcaption caption"},
      {kRule, "hr"},
      {kTable, "table"},
      {kRowGroup, "thead tbody tfoot"},
      {kRow, "tr"},
      {kCell, "td"},
      {kHeaderCell, "th"},
  };
  return kTags.Find(name).value_or(kSpan);
}

std::optional<Attribute> AttributeNamed(std::string_view name) {
  using enum Attribute;
  static const WordTable<Attribute> kAttributes = {
      {kClass, "class"},
      {kId, "id"},
      {kRole, "role"},
      {kItemProperty, "itemprop"},
      {kComponent, "data-testid data-test-id data-test data-component data-role slot"},
      {kStyle, "style"},
      {kHidden, "hidden"},
      {kAriaHidden, "aria-hidden"},
      {kAriaLabel, "aria-label"},
      {kLabelledBy, "aria-labelledby"},
      {kControls, "aria-controls"},
      {kExpanded, "aria-expanded"},
      {kOpen, "open"},
      {kHref, "href"},
      {kSource, "src data-src"},
      {kAlt, "alt alttext"},
      {kName, "name property http-equiv"},
      {kContent, "content"},
      {kType, "type"},
      {kMedia, "media"},
      {kChecked, "checked"},
      {kDateTime, "datetime"},
      {kLanguage, "data-lang data-language language"},
      {kColumnSpan, "colspan"},
      {kRowSpan, "rowspan"},
      {kStart, "start"},
      {kDisplay, "display"},
      {kEncoding, "encoding"},
      {kShadowRoot, "shadowrootmode"},
  };
  return kAttributes.Find(name);
}

}  // namespace discern::extract
