#include "extract/signals.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

namespace discern::extract {
namespace {

// Larger than any share: the value of a signal about something that is not there.
constexpr double kAbsent = 2;
constexpr int kEnclosingLevels = 3;

double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

int FurnitureWords(const Wording& wording) {
  using enum WordKind;
  return wording.Count(kControl) + wording.Count(kLegal) + wording.Count(kInvitation) +
         wording.Count(kOnward);
}

bool IsDateLine(const Wording& wording) {
  constexpr int kShortLine = 15;
  return wording.words < kShortLine && wording.numbers > 0 &&
         (wording.Count(WordKind::kCalendar) > 0 || wording.numbers > 2);
}

}  // namespace

Signals::Signals(const Page& page, const Metadata& metadata)
    : page_(page),
      outline_(page),
      is_documentation_(metadata.is_documentation && !metadata.is_discussion),
      is_discussion_(metadata.is_discussion),
      wording_(DescribeWording(page, metadata)),
      furniture_words_(wording_.size(), [&](std::size_t i) { return FurnitureWords(wording_[i]); }),
      topical_words_(wording_.size(), [&](std::size_t i) { return wording_[i].topical; }),
      words_(wording_.size(), [&](std::size_t i) { return wording_[i].words; }),
      personal_words_(wording_.size(),
                      [&](std::size_t i) { return wording_[i].Count(WordKind::kPersonal); }),
      prices_(wording_.size(), [&](std::size_t i) { return wording_[i].prices > 0 ? 1 : 0; }),
      dates_(wording_.size(), [&](std::size_t i) { return IsDateLine(wording_[i]) ? 1 : 0; }) {
  FindRepeats();
  FindHeadings();
  DescribePage(metadata);
}

void Signals::FindRepeats() {
  std::unordered_map<std::uint32_t, std::uint32_t> seen;
  seen.reserve(wording_.size());
  for (const Wording& wording : wording_) is_repeat_.push_back(seen[wording.hash]++ > 0);
  groups_.resize(outline_.group_count());
  for (std::uint32_t i = 0; i < wording_.size(); ++i) {
    copies_.push_back(seen[wording_[i].hash]);
    Group& group = groups_[outline_.GroupOf(i)];
    group.extent = {group.blocks == 0 ? i : group.extent.begin, i + 1};
    group.blocks += 1;
    group.chars += page_.blocks[i].chars;
    group.link_chars += page_.blocks[i].link_chars;
    group.repeats += is_repeat_[i] ? 1 : 0;
  }
}

void Signals::FindHeadings() {
  const Dom& dom = page_.dom;
  std::vector<std::int32_t> open;
  double best_title = -1;
  for (std::size_t i = 0; i < page_.blocks.size(); ++i) {
    const Block& block = page_.blocks[i];
    const Tag tag = dom.tag(block.box);
    const auto ended = [&](const Block& heading) {
      return !dom.Contains(outline_.Enclosing(heading.box), block.box) ||
             (IsHeading(tag) && tag <= dom.tag(heading.box));
    };
    while (!open.empty() && ended(page_.blocks[open.back()])) open.pop_back();
    if (IsHeading(tag)) open.push_back(static_cast<std::int32_t>(i));
    heading_.push_back(open.empty() ? -1 : open.back());

    const Wording& wording = wording_[i];
    const double likeness =
        Ratio(wording.in_title, wording.words) * std::min<int>(wording.in_title, 4);
    const double title = (IsHeading(tag) ? likeness : likeness / 4) + (tag == Tag::kH1 ? 2 : 0);
    if (title > best_title) {
      best_title = title;
      title_block_ = i;
    }
  }
}

void Signals::DescribePage(const Metadata& metadata) {
  using enum Hint;
  constexpr std::array kTelling = {kComment, kPost, kProduct, kCard, kArticle, kMain, kBodyText};
  std::array<double, kTelling.size()> prose{};
  double code = 0;
  double prices = 0;
  for (std::uint32_t i = 0; i < page_.blocks.size(); ++i) {
    const Block& block = page_.blocks[i];
    Hints hints = 0;
    for (NodeId node = block.holder; node != 0; node = page_.dom.parent(node)) {
      hints |= page_.hints[node];
    }
    for (std::size_t k = 0; k < kTelling.size(); ++k) {
      if ((hints & Bits(kTelling.at(k))) != 0) prose.at(k) += outline_.prose().ShareIn({i, i + 1});
    }
    code += block.code_chars;
    prices += wording_[i].prices > 0 && wording_[i].words < 8 ? 1 : 0;
  }
  for (const double share : prose) page_signals_.Add(share);
  const double chars = outline_.chars().all();
  page_signals_.Add(metadata.is_article, metadata.is_discussion, metadata.is_product,
                    metadata.is_collection, metadata.is_documentation, metadata.is_home,
                    code / chars > 0.01, prices >= 8, Ratio(outline_.prose().all(), chars),
                    personal_words_.all() / (words_.all() + 1) > 0.01, dates_.all() >= 5);
}

void Signals::Describe(std::size_t block, SignalRow& row) const {
  row = page_signals_;
  AddWording(block, row);
  AddMarkup(block, row);
  AddSurroundings(block, row);
  AddPlace(block, row);
}

void Signals::AddWording(std::size_t block, SignalRow& row) const {
  const Block& text = page_.blocks[block];
  const Wording& wording = wording_[block];
  const double words = wording.words;
  const double content_words = words - wording.Count(WordKind::kFunction);
  row.Add(text.chars, Ratio(text.link_chars, text.chars), Ratio(text.strong_chars, text.chars),
          Ratio(text.code_chars, text.chars), words, Ratio(wording.capitalized, words),
          Ratio(wording.numbers, words), wording.sentences, Ratio(wording.commas, words),
          wording.prices, Ratio(wording.in_title, content_words),
          Ratio(wording.in_description, content_words), Ratio(wording.topical, content_words),
          wording.ending == '.' || wording.ending == '!', wording.ending == '?',
          wording.ending == ':', copies_[block], is_repeat_[block]);
  for (const int count : wording.kinds) row.Add(Ratio(count, words));

  const Wording heading = heading_[block] < 0 ? Wording() : wording_[heading_[block]];
  row.Add(heading_[block] < 0 ? -1 : static_cast<double>(block) - heading_[block],
          Ratio(heading.in_title, heading.words));
  using enum WordKind;
  for (const WordKind kind : {kOnward, kResponse, kInvitation, kLegal}) {
    row.Add(Ratio(heading.Count(kind), heading.words));
  }
}

void Signals::AddMarkup(std::size_t block, SignalRow& row) const {
  const Dom& dom = page_.dom;
  const Block& text = page_.blocks[block];
  const Tag tag = dom.tag(text.box);
  row.Add(tag == Tag::kParagraph, tag == Tag::kItem, tag == Tag::kDivision, tag == Tag::kButton,
          IsHeading(tag) ? static_cast<int>(Tag::kH6) + 1 - static_cast<int>(tag) : 0,
          page_.flow[text.box] == Flow::kCode, page_.flow[text.box] == Flow::kTable,
          dom.Has(text.box, Attribute::kClass),
          page_.visibility[text.first] == Visibility::kFolded);

  // A hint is worth more the less of the page it covers, so each comes as the share of the text
  // that its nearest bearer holds.
  std::array<double, kHintCount> nearest{};
  nearest.fill(kAbsent);
  double chrome = kAbsent;
  double landmark = kAbsent;
  Hints seen = 0;
  for (NodeId node = text.holder; node != 0; node = dom.parent(node)) {
    const Hints hints = page_.hints[node];
    if (hints == 0) continue;
    const double share = outline_.chars().ShareIn(outline_.BlocksOf(node));
    const double prose = outline_.prose().ShareIn(outline_.BlocksOf(node));
    for (Hints fresh = hints & ~seen; fresh != 0; fresh &= fresh - 1) {
      nearest.at(std::countr_zero(fresh)) = share;
    }
    seen |= hints;
    if ((hints & kChrome) != 0) chrome = std::min(chrome, prose);
    const Tag around = dom.tag(node);
    if (around == Tag::kNav || around == Tag::kAside || around == Tag::kFooter) {
      landmark = std::min(landmark, prose);
    }
  }
  for (const double share : nearest) row.Add(share);
  row.Add(chrome, landmark);
}

void Signals::AddRegion(Span span, SignalRow& row) const {
  const double chars = outline_.chars().In(span);
  row.Add(Ratio(chars, span.size()), Ratio(outline_.link_chars().In(span), chars),
          outline_.prose().ShareIn(span), Ratio(furniture_words_.In(span), words_.In(span)),
          Ratio(topical_words_.In(span), words_.In(span)),
          Ratio(personal_words_.In(span), words_.In(span)), Ratio(prices_.In(span), span.size()),
          Ratio(dates_.In(span), span.size()));
}

void Signals::AddSurroundings(std::size_t block, SignalRow& row) const {
  const auto index = static_cast<std::uint32_t>(block);
  NodeId node = page_.blocks[block].box;
  // Text that shares its box with other blocks is enclosed by that box.
  if (outline_.BlocksOf(node).size() <= 1) node = outline_.Enclosing(node);
  for (int level = 0; level < kEnclosingLevels; ++level, node = outline_.Enclosing(node)) {
    const Span span = outline_.BlocksOf(node);
    AddRegion(span, row);
    row.Add(span.size(), Ratio(index - span.begin, span.size() - 1.0), outline_.TwinsOf(node));
  }
  const Span near = outline_.Around(block, 1);
  for (const Span side : {Span{near.begin, index}, Span{index + 1, near.end}}) {
    const double chars = outline_.chars().In(side);
    row.Add(chars, Ratio(outline_.link_chars().In(side), chars));
  }
  AddRegion(outline_.Around(block, 4), row);

  const Group& group = groups_[outline_.GroupOf(block)];
  row.Add(group.blocks, group.chars / outline_.chars().all(), group.chars / group.blocks,
          group.link_chars / group.chars, group.repeats / group.blocks,
          outline_.prose().ShareIn(group.extent));
}

void Signals::AddPlace(std::size_t block, SignalRow& row) const {
  const Dom& dom = page_.dom;
  const Totals& prose = outline_.prose();
  const auto index = static_cast<std::uint32_t>(block);
  const auto title = static_cast<std::uint32_t>(title_block_);
  const NodeId box = page_.blocks[block].box;
  row.Add(prose.ShareIn({0, index}), outline_.chars().ShareIn({0, index}),
          static_cast<double>(index) - title,
          prose.ShareIn({std::min(index, title), std::max(index, title)}));

  NodeId with_title = box;
  while (!dom.Contains(with_title, page_.blocks[title].box)) with_title = dom.parent(with_title);
  row.Add(prose.ShareIn(outline_.BlocksOf(with_title)),
          outline_.chars().ShareIn(outline_.BlocksOf(with_title)));

  // Where the way to this block leaves the way to the page's densest prose.
  const std::vector<NodeId>& spine = outline_.spine();
  const auto past =
      std::ranges::partition_point(spine, [&](NodeId n) { return dom.Contains(n, box); });
  const NodeId fork = *(past - 1);
  const NodeId heavy = past == spine.end() ? fork : *past;
  NodeId branch = box;
  NodeId repeated = 0;  // the outermost of several like siblings on that way: a post or a card
  for (; branch != fork; branch = dom.parent(branch)) {
    if (outline_.TwinsOf(branch) >= 3 && outline_.BlocksOf(branch).size() > 1) repeated = branch;
    if (dom.parent(branch) == fork) break;
  }
  const Span forked = outline_.BlocksOf(fork);
  row.Add(prose.ShareIn(forked), outline_.chars().ShareIn(forked),
          Ratio(prose.In(outline_.BlocksOf(heavy)), prose.In(forked)),
          Ratio(outline_.link_chars().In(forked), outline_.chars().In(forked)), branch > heavy,
          outline_.ShapeOf(branch) == outline_.ShapeOf(heavy), outline_.BlocksOf(branch).size());
  AddRegion(outline_.BlocksOf(branch), row);

  const Span item = repeated == 0 ? Span() : outline_.BlocksOf(repeated);
  const Span list = repeated == 0 ? Span() : outline_.BlocksOf(dom.parent(repeated));
  row.Add(repeated == 0 ? 0 : outline_.TwinsOf(repeated), outline_.chars().ShareIn(list),
          prose.ShareIn(list), repeated == 0 ? -1.0 : index - item.begin);
}

}  // namespace discern::extract
