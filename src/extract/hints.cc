#include "extract/hints.h"

#include <array>

#include "extract/words.h"

namespace discern::extract {
namespace {

using enum Hint;

// Single words of a class or id, as in `site-nav`, `site_nav` and `siteNav`.
const WordTable<Hint>& Words() {
  static const WordTable<Hint> kWords = {
      {kNavigation,
       "nav navbar navigation menu menus menubar submenu megamenu dropdown subnav "
       "topnav sidenav mainnav navlinks navbox skip skiplink drawer offcanvas jumpbox navheader "
       "navfooter"},
      {kBreadcrumb, "breadcrumb breadcrumbs crumb crumbs"},
      {kPaging, "pagination pager paging paginator prev previous next pagenav"},
      {kContents, "toc tableofcontents outline"},
      {kHeader, "header masthead topbar banner head announcement"},
      {kFooter, "footer foot contentinfo copyright colophon legal disclaimer disclosure"},
      {kSidebar, "sidebar aside complementary rail side sphinxsidebar secondary"},
      {kWidget, "widget widgets"},
      {kRelated,
       "related recommended recommendations recommendation recs similar popular trending "
       "recent latest suggested suggestions upsell upsells recirc recirculation outbrain "
       "taboola more relatedposts viewed linked hot"},
      {kAdvert,
       "ad ads advert advertisement advertising adsbygoogle sponsor sponsored promo "
       "promotion dfp affiliate"},
      {kConsent, "cookie cookies consent gdpr onetrust cookiebot cky cmplz ccpa privacy"},
      {kPopup, "modal popup dialog alertdialog overlay lightbox tooltip popover toast flyout"},
      {kSocial, "share sharing social socials sharedaddy addtoany follow facebook twitter"},
      {kSignup,
       "newsletter subscribe subscription signup signin login register cta optin paywall "
       "donate"},
      {kForm, "form respond search searchbox gform wpforms feedback helpful survey contact"},
      {kAction,
       "button buttons btn actions action toolbar controls tools vote votes voting like "
       "likes reaction reactions report edit print copy"},
      {kFilter, "filter filters facet facets sort sorting refinement refinements"},
      {kComment, "comment comments commentlist disqus replies discussion commtext"},
      {kSignature, "signature sig signatures"},
      {kProfile,
       "profile postprofile userinfo avatar bio rank badge badges reputation flair "
       "extras stats userdetails usertitle joined membergroup"},
      {kAuthor, "author authors byline username user poster creator hnuser bigusername"},
      {kDate, "date time timestamp published datetime age posted postdate updated"},
      {kMetadata, "meta metadata info attribution details count"},
      {kTaxonomy, "tag tags category categories topics taxonomy label"},
      {kCaption, "caption credit credits figure gallery image photo video player"},
      {kCarousel, "carousel slider swiper slick slide slides splide owl marquee"},
      {kReview, "review reviews rating ratings stars testimonial testimonials yotpo"},
      {kCommerce,
       "cart minicart checkout shipping delivery wishlist quantity variant swatch "
       "payment returns"},
      {kProduct, "product products price pricing pdp sku specs specifications features"},
      {kCard, "card cards tile teaser grid item items listing results excerpt"},
      {kFold,
       "accordion accordions collapse collapsible collapsed faq faqs tab tabs tabpanel "
       "tabbed toggle expandable spoiler"},
      {kQuote, "quote blockquote bbcodeblock"},
      {kTitle, "title heading headline subtitle subject"},
      {kHero, "hero intro lead summary standfirst dek"},
      {kPost, "post posts message answer question reply topic thread postbit postbody"},
      {kText, "text body description richtext rich rte wysiwyg prose markdown md paragraph"},
      {kContent, "content contents"},
      {kArticle, "article entry story blog hentry doc docs document documentation"},
      {kMain, "main primary maincontent"},
  };
  return kWords;
}

// Whole classes, ids and item properties.
const WordTable<Hint>& Names() {
  static const WordTable<Hint> kNames = {
      {kBodyText,
       "articlebody article-body article__body article-content article__content entry-content "
       "post-content post__content post-body post_body story-body markdown-body theme-doc-markdown "
       "md-content__inner rst-content vp-doc sl-markdown-content mw-parser-output docblock "
       "devsite-article-body td-content gh-content bbwrapper cooked s-prose postbody "
       "post_message usertext-body usercontent commtext"},
  };
  return kNames;
}

Hints HintsOfName(std::string_view name) {
  // Utility classes (`md:grid`, `top-[--header]`) and state classes (`has-sidebar`, `tag-cookies`)
  // do not say what the element is.
  if (name.find_first_of(":[") != std::string_view::npos) return 0;
  for (const std::string_view state : {"has-", "no-", "with-", "tag-", "category-", "text-"}) {
    if (name.starts_with(state)) return 0;
  }
  Hints hints = 0;
  if (const auto hint = Names().Find(name)) hints |= Bits(*hint);
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t start = i++;
    if (!IsAlpha(name[start])) continue;
    while (i < name.size() && (IsLower(name[i]) || (IsUpper(name[i]) && IsUpper(name[i - 1])))) ++i;
    if (const auto hint = Words().Find(name.substr(start, i - start))) hints |= Bits(*hint);
  }
  return hints;
}

Hints HintsOfTag(Tag tag) {
  switch (tag) {
    case Tag::kNav:
      return Bits(kNavigation);
    case Tag::kAside:
      return Bits(kSidebar);
    case Tag::kHeader:
      return Bits(kHeader);
    case Tag::kFooter:
      return Bits(kFooter);
    case Tag::kForm:
    case Tag::kLabel:
      return Bits(kForm);
    case Tag::kDialog:
      return Bits(kPopup);
    case Tag::kButton:
      return Bits(kAction);
    case Tag::kTime:
      return Bits(kDate);
    case Tag::kFigure:
      return Bits(kCaption);
    case Tag::kDetails:
      return Bits(kFold);
    case Tag::kQuote:
      return Bits(kQuote);
    case Tag::kArticle:
      return Bits(kArticle);
    case Tag::kMain:
      return Bits(kMain);
    default:
      return 0;
  }
}

// Footnotes and call-outs are written as <aside>, yet belong to the text.
bool IsNote(const Dom& dom, NodeId element) {
  if (dom.tag(element) != Tag::kAside) return false;
  const std::string_view classes = dom.Get(element, Attribute::kClass);
  return dom.Get(element, Attribute::kRole).contains("note") ||
         std::ranges::any_of(
             std::array{"note", "admonition", "callout", "warning", "caution", "tip", "quote"},
             [&](const char* word) { return classes.contains(word); });
}

// Generators make such an id from the words of a heading, so it names a subject, not a role.
bool IdNamesSubject(const Dom& dom, NodeId element) {
  const Tag tag = dom.tag(element);
  if (IsHeading(tag) || tag == Tag::kTerm) return true;
  if (tag != Tag::kSection && !HasToken(dom.Get(element, Attribute::kClass), "section")) {
    return false;
  }
  constexpr NodeId kLookAhead = 5;
  for (NodeId i = element + 1; i < std::min(dom.end(element), element + kLookAhead); ++i) {
    if (IsHeading(dom.tag(i))) return true;
  }
  return false;
}

}  // namespace

Hints HintsOf(const Dom& dom, NodeId element) {
  if (dom.tag(element) == Tag::kBody) return 0;
  Hints hints = HintsOfTag(dom.tag(element));
  using enum Attribute;
  for (const Attribute attribute : {kClass, kId, kRole, kItemProperty, kComponent}) {
    const std::string_view names = dom.Get(element, attribute);
    if (names.empty() || (attribute == kId && IdNamesSubject(dom, element))) continue;
    ForEachToken(names, [&](std::string_view name) { hints |= HintsOfName(name); });
  }
  if (IsNote(dom, element)) hints &= ~Bits(kSidebar, kFooter);
  return hints;
}

}  // namespace discern::extract
