#include "extract/select.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/strings.h"
#include "extract/content_model.h"

namespace discern::extract {
namespace {

using enum Hint;

// What sits amid any main text without being part of it, and what does so outside manuals too.
constexpr Hints kControls = kChrome | Bits(kPaging, kContents, kWidget, kForm, kAction, kFilter);
constexpr Hints kFurniture = kControls | Bits(kComment, kSignature, kProfile, kAuthor, kDate,
                                              kMetadata, kTaxonomy, kCarousel, kReview, kCommerce);
constexpr double kMost = 0.7;
constexpr double kNearlyAll = 0.9;
constexpr std::size_t kLongestSection = 50;  // in blocks

// The score down to which taking blocks raises the expected F1 of the page.
float BestCut(const Page& page, std::span<const float> scores) {
  std::vector<std::uint32_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::uint32_t i) { return scores[i]; });
  double content = 0;
  for (const std::uint32_t i : order) content += double{scores[i]} * page.blocks[i].chars;
  double taken = 0;
  double found = 0;
  double best = 0;
  float cut = 0;
  for (const std::uint32_t i : order) {
    taken += page.blocks[i].chars;
    found += double{scores[i]} * page.blocks[i].chars;
    if (found / (taken + content) > best) {
      best = found / (taken + content);
      cut = scores[i];
    }
  }
  return cut;
}

class Selection {
 public:
  Selection(const Page& page, const Signals& signals, std::span<const float> scores)
      : page_(page),
        dom_(page.dom),
        outline_(signals.outline()),
        title_(signals.title_block()),
        is_documentation_(signals.is_documentation()),
        is_discussion_(signals.is_discussion()),
        prose_sections_(dom_.size()) {
    const float cut = BestCut(page, scores);
    for (const float score : scores) kept_.push_back(score >= cut);
    for (NodeId node = 1; node < dom_.size(); ++node) {
      if ((page.hints[node] & kFurniture) != 0) prose_sections_[node] = IsProseSection(node);
    }
  }

  std::vector<bool> Finish() && {
    constexpr double kSmallPage = 1500;
    if (outline_.chars().all() <= kSmallPage) {
      TakeByMarkup();
    } else {
      CompleteMainText();
      CompleteGroups();
      CompletePosts();
      TakeFoldedAnswers();
    }
    CompleteLists();
    TakeHeadings();
    TakeTitle();
    return std::move(kept_);
  }

 private:
  [[nodiscard]] Totals KeptChars() const {
    return {kept_.size(), [&](std::size_t i) { return kept_[i] ? page_.blocks[i].chars : 0; }};
  }

  [[nodiscard]] std::span<const Block> BlocksIn(NodeId node) const {
    const Span span = outline_.BlocksOf(node);
    return std::span(page_.blocks).subspan(span.begin, span.size());
  }

  [[nodiscard]] double LinkShare(NodeId node) const {
    const Span span = outline_.BlocksOf(node);
    return outline_.link_chars().In(span) / (outline_.chars().In(span) + 1);
  }

  [[nodiscard]] bool IsMain(NodeId node) const {
    return dom_.tag(node) == Tag::kMain || dom_.Get(node, Attribute::kRole) == "main";
  }

  // In an element that authors write, as opposed to the <div>s and controls of a template.
  [[nodiscard]] bool IsWritten(const Block& block) const {
    const Tag tag = dom_.tag(block.box);
    return page_.flow[block.box] != Flow::kBlock || IsHeading(tag) || tag == Tag::kParagraph ||
           tag == Tag::kItem || tag == Tag::kTerm || tag == Tag::kDefinition ||
           tag == Tag::kQuote || tag == Tag::kSummary || tag == Tag::kDetails ||
           tag == Tag::kCaption;
  }

  // The question of an accordion, or the label of a tab.
  [[nodiscard]] bool Unfolds(const Block& block) const {
    return dom_.tag(block.box) == Tag::kSummary || dom_.Has(block.box, Attribute::kExpanded) ||
           dom_.Has(block.box, Attribute::kControls) ||
           IsHeading(dom_.tag(dom_.parent(block.box))) ||
           (page_.hints[block.box] & Bits(kFold)) != 0;
  }

  // A heading and prose under a name like "cookies" or "pagination" is a section on that subject.
  [[nodiscard]] bool IsProseSection(NodeId node) const {
    constexpr double kFewLinks = 0.2;

    const Tag tag = dom_.tag(node);
    const std::span<const Block> blocks = BlocksIn(node);
    const Hints promotion =
        Bits(kSignup, kAdvert, kPopup, kAuthor, kSidebar, kWidget, kFooter, kHeader);
    return (tag == Tag::kSection || tag == Tag::kDivision) &&
           (page_.hints[node] & promotion) == 0 && blocks.size() >= 2 &&
           blocks.size() <= kLongestSection && IsHeading(dom_.tag(blocks.front().box)) &&
           LinkShare(node) <= ((page_.hints[node] & Bits(kRelated)) != 0 ? 0 : kFewLinks) &&
           std::ranges::all_of(blocks, [&](const Block& block) { return IsWritten(block); });
  }

  // Whether an element between the block and `body` bears one of the hints. Those on a heading,
  // listing or table itself describe its subject or its style.
  [[nodiscard]] bool IsUnder(const Block& block, NodeId body, Hints hints) const {
    const bool is_exempt = page_.flow[block.box] != Flow::kBlock || IsHeading(dom_.tag(block.box));
    if (page_.flow[block.box] == Flow::kCode)
      hints &= Bits(kFooter, kComment, kSignature, kRelated, kPopup);
    NodeId node = is_exempt ? dom_.parent(block.box) : block.holder;
    for (; node > body; node = dom_.parent(node)) {
      if ((page_.hints[node] & hints) != 0 && !prose_sections_[node]) return true;
    }
    return false;
  }

  // A page of a few lines has no statistics to go by, and little to gain from cutting.
  void TakeByMarkup() {
    constexpr double kMostlyLinks = 0.5;
    constexpr double kArticleShare = 0.3;
    NodeId body = 0;
    for (NodeId node = 1; node < dom_.size(); ++node) {
      const Span span = outline_.BlocksOf(node);
      const bool is_article = dom_.tag(node) == Tag::kArticle && outline_.TwinsOf(node) == 1 &&
                              body == 0 && outline_.prose().ShareIn(span) > kArticleShare;
      if (span.size() > 0 && (IsMain(node) || is_article)) body = node;
    }
    const Hints around = kChrome | Bits(kSignature, kPaging) | (body == 0 ? Bits(kHeader) : 0);
    std::vector<bool> taken;
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      const Block& block = page_.blocks[i];
      const bool is_menu = LinkShare(block.box) > kMostlyLinks && (body == 0 || !IsWritten(block));
      const bool is_control = dom_.tag(block.box) == Tag::kButton && !Unfolds(block);
      taken.push_back(dom_.Contains(body, block.box) && !is_control && (kept_[i] || !is_menu) &&
                      !IsUnder(block, body, around));
    }
    if (std::ranges::find(taken, true) != taken.end()) kept_ = std::move(taken);
  }

  // Text with code in it that is not a series of posts.
  [[nodiscard]] bool IsManual(NodeId body) const {
    for (NodeId node = body; node < dom_.end(body); ++node) {
      if ((page_.hints[node] & Bits(kPost, kComment)) != 0 && BlocksIn(node).size() > 2)
        return false;
    }
    return std::ranges::any_of(BlocksIn(body), [](const Block& b) { return b.code_chars > 0; });
  }

  // The nearest element around `inner` that says it is the article or the main part.
  [[nodiscard]] std::optional<NodeId> Labelled(NodeId inner) const {
    for (NodeId node = inner; node != 0; node = dom_.parent(node)) {
      if (IsMain(node) || dom_.tag(node) == Tag::kArticle) return node;
    }
    return std::nullopt;
  }

  // The innermost element with nearly all that the model took is the main text. If the model took
  // most of it, it is one piece of writing, and whatever was written in it belongs. A manual also
  // keeps its opening and closing lists, footnotes and version notes.
  void CompleteMainText() {
    const Totals kept = KeptChars();
    const auto mostly_kept = [&](NodeId node) {
      const Span span = outline_.BlocksOf(node);
      return kept.In(span) >= kMost * outline_.chars().In(span);
    };
    NodeId body = 0;
    for (NodeId node = 1; node < dom_.end(body); ++node) {
      const Span span = outline_.BlocksOf(node);
      if (span.size() > 1 && kept.ShareIn(span) >= kNearlyAll) body = node;
    }
    // Documentation that marks its main part is believed, even where that is all cards and links.
    const bool is_marked = is_documentation_ && Labelled(body).has_value();
    const bool is_one_piece = !is_discussion_ && mostly_kept(body);
    const bool is_manual = is_marked || (is_one_piece && IsManual(body));
    const NodeId wider = Labelled(body).value_or(body);
    if (is_manual && (mostly_kept(wider) || (is_marked && dom_.tag(wider) == Tag::kArticle)))
      body = wider;

    const Span span = outline_.BlocksOf(body);
    for (std::uint32_t i = span.begin; i < span.end; ++i) {
      if (kept_[i]) continue;
      const Block& block = page_.blocks[i];
      const bool amid = kept.In({span.begin, i}) > 0 && kept.In({i, span.end}) > 0;
      const bool bounded = dom_.tag(body) != Tag::kBody;
      const bool few_links = block.link_chars < kMost * block.chars;
      const bool is_plain = dom_.tag(block.box) == Tag::kParagraph
                                ? !dom_.Has(block.box, Attribute::kClass)
                                : page_.flow[block.box] == Flow::kTable;
      bool belongs = page_.flow[block.box] == Flow::kCode;
      if (is_manual) {
        belongs |= IsWritten(block) ? amid || bounded : amid && few_links;
      } else if (is_one_piece) {
        belongs |= amid ? IsWritten(block) : bounded && is_plain && few_links;
        belongs |= bounded && block.link_chars == 0 && dom_.tag(block.box) == Tag::kDivision &&
                   (block.box == body || dom_.parent(block.box) == body);
      }
      kept_[i] = belongs && !IsUnder(block, body, is_manual ? kControls : kFurniture);
    }
  }

  // If nearly all blocks that play one part were taken, such as the bodies of posts, the short
  // ones between them belong too.
  void CompleteGroups() {
    struct Group {
      double balance = 0;
      Span taken;
    };
    std::vector<Group> groups(outline_.group_count());
    for (std::uint32_t i = 0; i < kept_.size(); ++i) {
      Group& group = groups[outline_.GroupOf(i)];
      group.balance += ((kept_[i] ? 1 : 0) - kNearlyAll) * page_.blocks[i].chars;
      if (kept_[i]) group.taken = {group.taken.size() == 0 ? i : group.taken.begin, i + 1};
    }
    for (std::uint32_t i = 0; i < kept_.size(); ++i) {
      const Group& group = groups[outline_.GroupOf(i)];
      const NodeId box = page_.blocks[i].box;
      const bool is_post =
          ((page_.hints[box] | page_.hints[dom_.parent(box)]) & Bits(kPost, kBodyText)) != 0;
      if (group.balance > 0 && (i < group.taken.end || is_post) && i > group.taken.begin &&
          !IsUnder(page_.blocks[i], dom_.parent(box), kChrome)) {
        kept_[i] = true;
      }
    }
  }

  [[nodiscard]] bool IsPostBody(NodeId node) const {
    const Hints hints = page_.hints[node];
    return (hints & Bits(kBodyText)) != 0 ||
           ((hints & Bits(kPost)) != 0 && (hints & Bits(kText, kContent)) != 0);
  }

  // If most of the text in the bodies of posts was taken, every post keeps all that was written in
  // it, however short, and the name of its author.
  void CompletePosts() {
    const Totals kept = KeptChars();
    std::vector<NodeId> bodies;
    std::unordered_map<std::uint32_t, double> balance;  // by shape
    for (NodeId node = dom_.size(); node-- > 1;) {
      const bool is_innermost = bodies.empty() || !dom_.Contains(node, bodies.back());
      if (!IsPostBody(node) || !is_innermost || BlocksIn(node).empty()) continue;
      bodies.push_back(node);
      const Span span = outline_.BlocksOf(node);
      balance[outline_.ShapeOf(node)] += kept.In(span) - kMost * outline_.chars().In(span);
    }
    std::ranges::reverse(bodies);
    std::uint32_t previous_end = 0;
    for (const NodeId body : bodies) {
      if (balance[outline_.ShapeOf(body)] <= 0) continue;
      const Span span = outline_.BlocksOf(body);
      for (std::size_t i = span.begin; i < span.end; ++i) {
        const Block& block = page_.blocks[i];
        const bool is_written =
            IsWritten(block) || block.box <= body || IsUnder(block, body, Bits(kQuote));
        if (is_written && !IsUnder(block, body, kFurniture) && !IsUnder(block, 0, Bits(kSignature)))
          kept_[i] = true;
      }
      TakeAuthor({std::exchange(previous_end, span.end), span.begin}, body);
    }
  }

  // A question that unfolds is kept with its answer, wherever it stands outside the site's chrome.
  void TakeFoldedAnswers() {
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      const Block& block = page_.blocks[i];
      const bool is_question =
          dom_.tag(block.last) == Tag::kText && Trim(dom_.text(block.last)).ends_with('?');
      if (!is_question || !Unfolds(block) ||
          IsUnder(block, Labelled(block.box).value_or(0), kChrome))
        continue;
      const Span span = outline_.BlocksOf(outline_.Enclosing(block.box));
      if (span.size() > kLongestSection) continue;
      for (; i < span.end; ++i) kept_[i] = true;
      --i;
    }
  }

  // Takes the first name in `before` that lies in the same post as `body`.
  void TakeAuthor(Span before, NodeId body) {
    constexpr std::uint32_t kLongestName = 40;
    constexpr int kLevels = 6;
    NodeId post = body;
    for (int level = 0; level < kLevels && outline_.TwinsOf(post) == 1; ++level)
      post = outline_.Enclosing(post);
    for (std::size_t i = std::max(before.begin, outline_.BlocksOf(post).begin); i < before.end;
         ++i) {
      const Block& block = page_.blocks[i];
      const Hints hints = page_.hints[block.holder] | page_.hints[dom_.parent(block.holder)] |
                          page_.hints[block.box] | page_.hints[dom_.parent(block.first)];
      if (block.chars > 1 && block.chars <= kLongestName && (hints & Bits(kAuthor)) != 0 &&
          outline_.TwinsOf(post) > 1) {
        kept_[i] = true;
        return;
      }
    }
  }

  // A list of which most was taken is taken whole.
  void CompleteLists() {
    const Totals kept = KeptChars();
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      const NodeId box = page_.blocks[i].box;
      if (kept_[i] || dom_.tag(box) != Tag::kItem) continue;
      const Span list = outline_.BlocksOf(dom_.parent(box));
      kept_[i] = kept.In(list) * 2 > outline_.chars().In(list);
    }
  }

  // Kept text keeps its heading, term or question.
  void TakeHeadings() {
    for (std::size_t i = kept_.size() - 1; i-- > 0;) {
      const Block& block = page_.blocks[i];
      const Tag tag = dom_.tag(block.box);
      if (!kept_[i] && kept_[i + 1] && (IsHeading(tag) || tag == Tag::kTerm || Unfolds(block))) {
        kept_[i] = dom_.Contains(outline_.Enclosing(block.box), page_.blocks[i + 1].box);
      }
    }
  }

  void TakeTitle() {
    const Block& title = page_.blocks[title_];
    if (dom_.tag(title.box) != Tag::kH1) return;
    const auto repeats_title = [&](std::size_t i) {
      return i < kept_.size() && kept_[i] && dom_.tag(page_.blocks[i].box) == Tag::kH1 &&
             page_.TextOf(page_.blocks[i]) == page_.TextOf(title);
    };
    const bool is_logo = title.link_chars > 0 && IsUnder(title, 0, Bits(kHeader));
    kept_[title_] =
        (kept_[title_] || !is_logo) && !repeats_title(title_ + 1) && !repeats_title(title_ - 1);
  }

  const Page& page_;
  const Dom& dom_;
  const Outline& outline_;
  std::size_t title_;
  bool is_documentation_;
  bool is_discussion_;
  std::vector<bool> prose_sections_;  // by node, among those with a hint of furniture
  std::vector<bool> kept_;
};

}  // namespace

std::vector<bool> SelectByScores(const Page& page, const Signals& signals,
                                 std::span<const float> scores) {
  if (page.blocks.empty()) return {};
  return Selection(page, signals, scores).Finish();
}

std::vector<bool> SelectContent(const Page& page, const Metadata& metadata) {
  const Signals signals(page, metadata);
  std::vector<float> scores(page.blocks.size());
  SignalRow row;
  for (std::size_t block = 0; block < scores.size(); ++block) {
    signals.Describe(block, row);
    scores[block] = ContentProbability(row.values());
  }
  return SelectByScores(page, signals, scores);
}

}  // namespace discern::extract
