#include "extract/parse.h"

#include <libxml/HTMLparser.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/strings.h"
#include "extract/entities.h"

namespace discern::extract {
namespace {

constexpr std::size_t kMaxNesting = 5000;
constexpr std::size_t kMaxNodes = 2'000'000;
// libxml2 is quadratic in the attributes of one tag; this bounds what a crafted page can cost.
constexpr Milliseconds kTimeLimit{3000};

std::string_view View(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

}  // namespace

// Builds a Dom from the parser's events, so that libxml2's own, much larger tree never exists.
class DomBuilder {
 public:
  DomBuilder() {
    dom_.nodes_.push_back({.tag = Tag::kBody});
    open_.push_back(0);
  }

  void Open(std::string_view name, const xmlChar** attributes) {
    Tag tag = TagNamed(name);
    const Tag outer = dom_.tag(open_.back());
    if (outer == Tag::kMath || outer == Tag::kMathPart) tag = Tag::kMathPart;
    // libxml2 does not know that these are void, and would nest what follows inside them.
    const bool is_void = name == "source" || name == "track" || name == "embed" || name == "wbr";
    const bool too_deep = open_.size() >= Dom::kMaxDepth;
    const bool holds_no_text = tag == Tag::kScript || tag == Tag::kStyle;
    const bool stored = !is_void && (!too_deep || holds_no_text);
    stored_.push_back(stored);
    if (stored) {
      Add(tag, name, attributes);
      open_.push_back(dom_.size() - 1);
    } else if (IsBlock(tag) || tag == Tag::kBreak) {
      Add(Tag::kBreak, "", nullptr);
    }
  }

  void Close() {
    if (stored_.empty()) return;
    if (stored_.back()) CloseInnermost();
    stored_.pop_back();
  }

  void Text(std::string_view text) {
    if (!in_text_) {
      if (IsUnreadScript(open_.back())) return;
      dom_.nodes_.push_back({open_.back(), dom_.size() + 1, Size(dom_.strings_), 0, Tag::kText});
      in_text_ = true;
      previous_ = before_previous_ = 0;
    }
    std::string& strings = dom_.strings_;
    if (text.starts_with(';') && DecodeUnknownEntity()) text.remove_prefix(1);
    before_previous_ = std::exchange(previous_, text.size());
    strings += WithoutC1Control(text);
    dom_.nodes_.back().count = Size(strings) - dom_.nodes_.back().first;
  }

  [[nodiscard]] Status CheckLimits() const {
    if (stored_.size() > kMaxNesting) {
      return Fail(ErrorCode::kTooLarge, "the page nests elements more than {} deep", kMaxNesting);
    }
    if (dom_.size() > kMaxNodes) {
      return Fail(ErrorCode::kTooLarge, "the page has more than {} nodes", kMaxNodes);
    }
    return {};
  }

  Dom Finish() && {
    while (!open_.empty()) CloseInnermost();
    return std::move(dom_);
  }

 private:
  static std::uint32_t Size(const auto& container) {
    return static_cast<std::uint32_t>(container.size());
  }

  void Add(Tag tag, std::string_view name, const xmlChar** attributes) {
    const std::uint32_t first = Size(dom_.values_);
    if (tag == Tag::kMathPart) Store(Attribute::kName, name);
    for (; attributes != nullptr && attributes[0] != nullptr; attributes += 2) {
      if (const auto key = AttributeNamed(View(attributes[0]))) Store(*key, View(attributes[1]));
    }
    if (tag == Tag::kSpan && name.contains('-')) Store(Attribute::kComponent, name);
    dom_.nodes_.push_back({open_.back(), dom_.size() + 1, first, Size(dom_.values_) - first, tag});
    in_text_ = false;
  }

  void Store(Attribute name, std::string_view value) {
    if (name == Attribute::kSource && value.starts_with("data:")) return;
    dom_.values_.push_back({Size(dom_.strings_), Size(value), name});
    dom_.strings_ += value;
  }

  void CloseInnermost() {
    dom_.nodes_[open_.back()].end = dom_.size();
    open_.pop_back();
    in_text_ = false;
  }

  [[nodiscard]] bool IsUnreadScript(NodeId node) const {
    if (dom_.tag(node) != Tag::kScript) return false;
    const std::string_view type = dom_.Get(node, Attribute::kType);
    return type != "application/ld+json" && !type.starts_with("math/tex");
  }

  // libxml2 reports a reference that it does not know in three pieces: "&", the name, and text
  // that starts with ";". An escaped `&amp;name;` comes in two, and is left alone.
  bool DecodeUnknownEntity() {
    std::string& strings = dom_.strings_;
    if (before_previous_ != 1 || dom_.nodes_.back().count <= previous_) return false;
    const std::size_t ampersand = strings.size() - previous_ - 1;
    if (strings[ampersand] != '&') return false;
    const auto characters = Html5Entity(std::string_view(strings).substr(ampersand + 1));
    if (characters) strings.replace(ampersand, std::string::npos, *characters);
    return characters.has_value();
  }

  Dom dom_;
  std::vector<NodeId> open_;
  std::vector<bool> stored_;  // for each element that the parser has open: is it in open_?
  bool in_text_ = false;      // the last node is text that may still grow
  std::size_t previous_ = 0;  // the sizes of the last two pieces of that text
  std::size_t before_previous_ = 0;
};

namespace {

struct Session {
  std::string_view unread;
  Deadline deadline;
  Deadline own_limit = Deadline::After(kTimeLimit);
  DomBuilder builder;
  Status status;
};

DomBuilder& BuilderOf(void* context) {
  return static_cast<Session*>(static_cast<htmlParserCtxtPtr>(context)->_private)->builder;
}

// Ending the input early is how parsing is stopped.
int ReadMore(void* context, char* buffer, int capacity) {
  Session& session = *static_cast<Session*>(context);
  if (session.status) session.status = session.builder.CheckLimits();
  if (session.status) session.status = session.deadline.Check("parsing the page");
  if (session.status && session.own_limit.Expired()) {
    session.status = Fail(ErrorCode::kTooLarge, "the page's markup takes too long to parse");
  }
  if (!session.status) return 0;
  const std::size_t count = session.unread.copy(buffer, static_cast<std::size_t>(capacity));
  session.unread.remove_prefix(count);
  std::replace(buffer, buffer + count, '\0', ' ');
  return static_cast<int>(count);
}

htmlSAXHandler Handlers() {
  htmlSAXHandler handlers{};
  handlers.startElement = [](void* context, const xmlChar* name, const xmlChar** attributes) {
    BuilderOf(context).Open(View(name), attributes);
  };
  handlers.endElement = [](void* context, const xmlChar*) { BuilderOf(context).Close(); };
  handlers.characters = [](void* context, const xmlChar* text, int size) {
    BuilderOf(context).Text({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
  };
  handlers.cdataBlock = handlers.characters;
  handlers.ignorableWhitespace = handlers.characters;
  handlers.initialized = 1;
  return handlers;
}

}  // namespace

Result<Dom> ParseHtml(std::string_view html, const Deadline& deadline) {
  static std::once_flag initialized;
  std::call_once(initialized, xmlInitParser);
  const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxtPtr)> parser(htmlNewParserCtxt(),
                                                                            htmlFreeParserCtxt);
  if (!parser) return Fail(ErrorCode::kInternal, "out of memory");
  if (html.starts_with("\xef\xbb\xbf")) html.remove_prefix(3);
  Session session{.unread = html, .deadline = deadline};
  *parser->sax = Handlers();
  parser->_private = &session;
  constexpr int kOptions = int{HTML_PARSE_RECOVER} | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                           HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | int{XML_PARSE_HUGE};
  htmlCtxtReadIO(parser.get(), ReadMore, nullptr, &session, nullptr, "UTF-8", kOptions);
  DISCERN_TRY(session.status);
  return std::move(session.builder).Finish();
}

}  // namespace discern::extract
