#include "extract/metadata.h"

#include <array>

#include "base/dates.h"
#include "base/json.h"
#include "base/utf8.h"
#include "extract/links.h"
#include "extract/words.h"

namespace discern::extract {
namespace {

// Where a date came from, most trusted first.
enum DateSource : std::uint8_t { kPublishedMeta, kLinkedData, kTimeElement, kModified, kSources };

// A title often ends with the name of the site, and a logo is often a heading.
bool Names(std::string_view title, std::string_view heading) {
  return title.starts_with(heading) ||
         (title.contains(heading) && heading.size() * 2 > title.size());
}

class Collector {
 public:
  Collector(const Page& page, std::string_view url) : page_(page), dom_(page.dom) {
    metadata_.base_url = url;
    NoteKinds(url.substr(0, url.find_first_of("?#")));
    const std::size_t host = url.find("://");
    metadata_.is_home = host != std::string_view::npos && url.find('/', host + 3) >= url.size() - 1;
  }

  Metadata Run() && {
    for (NodeId node = 0; node < dom_.size(); ++node) {
      if (dom_.tag(node) == Tag::kOpaque) {
        node = dom_.end(node) - 1;  // an <svg> has titles too
      } else {
        Visit(node);
      }
    }
    metadata_.title = OneLine(ChooseTitle());
    for (std::string& date : dates_) {
      if (metadata_.published.empty()) metadata_.published = std::move(date);
    }
    return std::move(metadata_);
  }

 private:
  // From the parts of an address or of a generator's name. A slug, with its hyphens, is one part.
  void NoteKinds(std::string_view text) {
    static const WordTable<bool Metadata::*> kKinds = {
        {&Metadata::is_documentation,
         "docs doc documentation reference manual api wiki developer developers handbook tutorial "
         "readthedocs docusaurus docutils sphinx mkdocs vitepress starlight rustdoc doxygen "
         "javadoc "
         "gitbook mintlify asciidoctor mediawiki"},
        {&Metadata::is_discussion,
         "forum forums community discuss discussion discussions thread threads topic t questions "
         "viewtopic showthread boards issues discourse"},
        {&Metadata::is_product, "product products dp pdp item"},
        {&Metadata::is_collection, "collection collections category categories c"},
        {&Metadata::is_article, "blog blogs article articles news"},
    };
    while (!text.empty()) {
      const std::size_t end = std::min(text.find_first_of("/. "), text.size());
      if (const auto kind = kKinds.Find(text.substr(0, end))) metadata_.** kind = true;
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }

  void Visit(NodeId node) {
    switch (dom_.tag(node)) {
      case Tag::kTitle:
        if (window_title_.empty()) window_title_ = CollapseSpaces(dom_.TextBelow(node));
        break;
      case Tag::kH1:
        if (headings_.size() < kHeadingsConsidered) {
          std::string text = page_.VisibleText(node, dom_.end(node));
          if (!text.empty()) headings_.push_back(std::move(text));
        }
        break;
      case Tag::kBase:
        if (auto url = AbsoluteUrl(dom_.Get(node, Attribute::kHref), metadata_.base_url);
            url.contains("://")) {
          metadata_.base_url = std::move(url);
        }
        break;
      case Tag::kMeta:
        ReadMeta(node);
        break;
      case Tag::kTime:
        if (!InChrome(node)) NoteDate(kTimeElement, dom_.Get(node, Attribute::kDateTime));
        break;
      case Tag::kScript:
        if (dom_.Get(node, Attribute::kType) == "application/ld+json") {
          if (const auto json = ParseJson(dom_.TextBelow(node))) ReadLinkedData(*json);
        }
        break;
      default:
        break;
    }
  }

  [[nodiscard]] bool InChrome(NodeId node) const {
    for (; node != 0; node = dom_.parent(node)) {
      if ((page_.hints[node] & Bits(Hint::kArticle, Hint::kMain)) != 0) return false;
      if ((page_.hints[node] & kChrome) != 0) return true;
    }
    return false;
  }

  void ReadMeta(NodeId node) {
    enum class Field : std::uint8_t {
      kTitle,
      kSite,
      kSummary,
      kKind,
      kGenerator,
      kRefresh,
      kPublishedAt,
      kModifiedAt
    };
    using enum Field;
    static const WordTable<Field> kFields = {
        {kTitle, "og:title twitter:title"},
        {kSite, "og:site_name application-name"},
        {kSummary, "description og:description"},
        {kKind, "og:type"},
        {kGenerator, "generator"},
        {kRefresh, "refresh"},
        {kPublishedAt,
         "article:published_time datepublished date pubdate publishdate publish_date dc.date "
         "dc.date.issued dcterms.created citation_publication_date"},
        {kModifiedAt, "article:modified_time og:updated_time datemodified last-modified ms.date"},
    };
    const auto field = kFields.Find(
        dom_.Find(node, Attribute::kName).value_or(dom_.Get(node, Attribute::kItemProperty)));
    if (!field) return;
    const std::string content = CollapseSpaces(dom_.Get(node, Attribute::kContent));
    if (field == kTitle && shared_title_.empty()) shared_title_ = content;
    if (field == kGenerator) NoteKinds(content);
    if (field == kSite) site_ = content;
    if (field == kSummary) metadata_.description += ' ' + content;
    if (field == kKind && content == "product") metadata_.is_product = true;
    if (field == kRefresh && dom_.tag(dom_.parent(node)) != Tag::kNoScript) NoteRefresh(content);
    if (field == kPublishedAt) NoteDate(kPublishedMeta, content);
    if (field == kModifiedAt) NoteDate(kModified, content);
  }

  // As in "0; url='../new.html'".
  void NoteRefresh(std::string_view content) {
    const std::size_t equals = content.find('=');
    if (equals == std::string_view::npos) return;
    std::string target(content.substr(equals + 1));
    std::erase(target, '\'');
    metadata_.refresh_url = AbsoluteUrl(target, metadata_.base_url);
  }

  void ReadLinkedData(const Json& json) {
    if (json.is_array()) {
      for (const Json& item : json.get_array()) ReadLinkedData(item);
    }
    if (!json.is_object()) return;
    const JsonObject& thing = json.get_object();
    const std::string_view type = GetString(thing, "@type").value_or("");
    metadata_.is_article |= type.ends_with("Article") || type == "BlogPosting";
    metadata_.is_discussion |= type == "DiscussionForumPosting" || type == "QAPage";
    metadata_.is_product |= type.starts_with("Product");
    metadata_.is_collection |= type == "CollectionPage" || type == "ItemList";
    if (type.starts_with("Product")) {
      metadata_.description += ' ';
      metadata_.description += GetString(thing, "description").value_or("");
    }
    NoteDate(kLinkedData, GetString(thing, "datePublished").value_or(""));
    NoteDate(kModified, GetString(thing, "dateModified").value_or(""));
    for (const std::string_view key : {"@graph", "mainEntity"}) {
      if (const Json* inner = thing.if_contains(key)) ReadLinkedData(*inner);
    }
  }

  void NoteDate(DateSource source, std::string_view text) {
    if (!dates_.at(source).empty()) return;
    if (const auto day = ParseDay(Trim(text))) dates_.at(source) = FormatDay(*day);
  }

  // A heading that the window's title repeats is the title without the site's name.
  [[nodiscard]] std::string ChooseTitle() const {
    std::string_view best;
    for (const std::string& heading : headings_) {
      const bool repeated = Names(window_title_, heading) || Names(shared_title_, heading);
      if (repeated && heading != site_ && heading.size() > best.size()) best = heading;
    }
    if (!best.empty()) return std::string(best);
    const std::string& title = window_title_.empty() ? shared_title_ : window_title_;
    if (title.empty()) return headings_.empty() ? "" : headings_.front();
    for (const std::string_view separator : {" | ", " - ", " – ", " — ", " · "}) {
      const std::string suffix = std::string(separator) + site_;
      if (title.ends_with(suffix)) return title.substr(0, title.size() - suffix.size());
    }
    return title;
  }

  static constexpr std::size_t kHeadingsConsidered = 5;
  const Page& page_;
  const Dom& dom_;
  Metadata metadata_;
  std::string window_title_;
  std::string shared_title_;
  std::string site_;
  std::vector<std::string> headings_;
  std::array<std::string, kSources> dates_;
};

}  // namespace

Metadata FindMetadata(const Page& page, std::string_view url) { return Collector(page, url).Run(); }

}  // namespace discern::extract
