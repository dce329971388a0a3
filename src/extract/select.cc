#include "extract/select.h"

#include <algorithm>
#include <numeric>

#include "extract/content_model.h"

namespace discern::extract {
namespace {

// Hints of things that sit amid the main text without being part of it.
constexpr Hints kFurniture =
    kChrome | Bits(Hint::kPaging, Hint::kContents, Hint::kWidget, Hint::kForm, Hint::kAction,
                   Hint::kFilter, Hint::kComment, Hint::kSignature, Hint::kProfile, Hint::kAuthor,
                   Hint::kDate, Hint::kMetadata, Hint::kTaxonomy, Hint::kCarousel, Hint::kReview,
                   Hint::kCommerce);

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
      : page_(page), dom_(page.dom), outline_(signals.outline()), title_(signals.title_block()) {
    const float cut = BestCut(page, scores);
    for (const float score : scores) kept_.push_back(score >= cut);
  }

  std::vector<bool> Finish() && {
    constexpr double kSmallPage = 1500;
    if (outline_.chars().all() <= kSmallPage) {
      TakeByMarkup();
    } else {
      CompleteMainText();
    }
    CompleteLists();
    TakeHeadings();
    return std::move(kept_);
  }

 private:
  [[nodiscard]] Totals KeptChars() const {
    return {kept_.size(), [&](std::size_t i) { return kept_[i] ? page_.blocks[i].chars : 0; }};
  }

  [[nodiscard]] double LinkShare(NodeId node) const {
    const Span span = outline_.BlocksOf(node);
    return outline_.link_chars().In(span) / (outline_.chars().In(span) + 1);
  }

  // A heading and prose under a name like "cookies" or "pagination" is a section on that subject.
  [[nodiscard]] bool IsProseSection(NodeId node) const {
    constexpr double kFewLinks = 0.2;
    const Tag tag = dom_.tag(node);
    const Span span = outline_.BlocksOf(node);
    if ((tag != Tag::kSection && tag != Tag::kDivision) || span.size() < 2) return false;
    const Hints promotion = Bits(Hint::kSignup, Hint::kAdvert, Hint::kRelated, Hint::kPopup,
                                 Hint::kAuthor, Hint::kSidebar, Hint::kWidget);
    return (page_.hints[node] & promotion) == 0 && outline_.TwinsOf(node) < 3 &&
           IsHeading(dom_.tag(page_.blocks[span.begin].box)) && LinkShare(node) < kFewLinks &&
           outline_.prose().In(span) > 0 && span.end - span.begin < kLongestSection &&
           std::ranges::all_of(
               std::span(page_.blocks).subspan(span.begin, span.size()),
               [&](const Block& block) { return IsWritten(block); });
  }

  // In an element that authors write, as opposed to the <div>s and controls of a template.
  [[nodiscard]] bool IsWritten(const Block& block) const {
    const Tag tag = dom_.tag(block.box);
    return page_.flow[block.box] != Flow::kBlock || IsHeading(tag) || tag == Tag::kParagraph ||
           tag == Tag::kItem || tag == Tag::kTerm || tag == Tag::kDefinition ||
           tag == Tag::kQuote || tag == Tag::kSummary || tag == Tag::kDetails ||
           tag == Tag::kCaption || IsCell(tag);
  }

  // Whether an element between the block and `body` bears one of the hints.
  [[nodiscard]] bool IsUnder(const Block& block, NodeId body, Hints hints) const {
    const bool is_listing = page_.flow[block.box] == Flow::kCode;
    NodeId node =
        is_listing || IsHeading(dom_.tag(block.box)) ? dom_.parent(block.box) : block.holder;
    for (; node > body; node = dom_.parent(node)) {
      if ((page_.hints[node] & hints) != 0 && !IsProseSection(node)) return true;
    }
    return false;
  }

  // A page of a few lines has no statistics to go by, and little to gain from cutting.
  void TakeByMarkup() {
    constexpr double kMostlyLinks = 0.5;
    NodeId body = 0;
    for (NodeId node = 1; node < dom_.size(); ++node) {
      const Span span = outline_.BlocksOf(node);
      const bool is_main =
          dom_.tag(node) == Tag::kMain || dom_.Get(node, Attribute::kRole) == "main";
      const bool is_article = dom_.tag(node) == Tag::kArticle && outline_.TwinsOf(node) == 1 &&
                              body == 0 && outline_.prose().ShareIn(span) > 0.3;
      if (span.size() > 0 && (is_main || is_article)) body = node;
    }
    const Hints around =
        kChrome | Bits(Hint::kSignature, Hint::kPaging) | (body == 0 ? Bits(Hint::kHeader) : 0);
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

  // The innermost element with nearly all that the model took is the main text. If the model took
  // most of it, it is one piece of writing, and whatever was written in it belongs.
  void CompleteMainText() {
    constexpr double kNearlyAll = 0.9;
    constexpr double kMost = 0.7;
    const Totals kept = KeptChars();
    NodeId body = 0;
    for (NodeId node = 1; node < dom_.end(body); ++node) {
      const Span span = outline_.BlocksOf(node);
      if (span.size() > 1 && kept.ShareIn(span) >= kNearlyAll) body = node;
    }
    const Span span = outline_.BlocksOf(body);
    const bool is_one_piece = kept.In(span) >= kMost * outline_.chars().In(span);
    for (std::uint32_t i = span.begin; i < span.end; ++i) {
      const Block& block = page_.blocks[i];
      if (kept_[i] || !IsWritten(block)) continue;
      const bool amid = kept.In({span.begin, i}) > 0 && kept.In({i, span.end}) > 0;
      const bool is_data = page_.flow[block.box] != Flow::kBlock && LinkShare(block.box) < kMost;
      const bool belongs = amid ? is_one_piece || page_.flow[block.box] == Flow::kCode
                                : is_one_piece && body != 0 && (is_data || IsPlainProse(block));
      if (belongs && !IsUnder(block, body, kFurniture)) kept_[i] = true;
    }
  }

  [[nodiscard]] bool IsPlainProse(const Block& block) const {
    return dom_.tag(block.box) == Tag::kParagraph && !dom_.Has(block.box, Attribute::kClass) &&
           block.link_chars * 2 < block.chars;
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

  // The question of an accordion, or the label of a tab.
  [[nodiscard]] bool Unfolds(const Block& block) const {
    return dom_.tag(block.box) == Tag::kSummary || dom_.Has(block.box, Attribute::kExpanded) ||
           dom_.Has(block.box, Attribute::kControls) ||
           IsHeading(dom_.tag(dom_.parent(block.box))) ||
           (page_.hints[block.box] & Bits(Hint::kFold)) != 0;
  }

  // Kept text keeps its heading, term or question, and the page its title.
  void TakeHeadings() {
    for (std::size_t i = kept_.size() - 1; i-- > 0;) {
      const Block& block = page_.blocks[i];
      const Tag tag = dom_.tag(block.box);
      if (kept_[i] || !kept_[i + 1] || !(IsHeading(tag) || tag == Tag::kTerm || Unfolds(block))) {
        continue;
      }
      kept_[i] = dom_.Contains(outline_.Enclosing(block.box), page_.blocks[i + 1].box);
    }
    const Block& title = page_.blocks[title_];
    if (dom_.tag(title.box) == Tag::kH1) kept_[title_] = true;
  }

  static constexpr std::uint32_t kLongestSection = 50;
  const Page& page_;
  const Dom& dom_;
  const Outline& outline_;
  std::size_t title_;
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
