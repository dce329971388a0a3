#include "pipeline/selection.h"

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::pipeline {
namespace {

using text::PassageKind;
using text::PassageRange;

// A gap's marker, with the space or line break on each side.
constexpr size_t kGapSize = 5;
// An API entry longer than this is a chapter, and is trimmed like any other text.
constexpr size_t kLargestEntry = 3000;

}  // namespace

Selection::Selection(Item& item) : item_(item) {
  item.kept.assign(item.passages.size(), false);
  size_t byte = 0;
  size_t count = 0;
  const auto advance = [&](size_t to) {
    return count += CountCodePoints(text::Span{std::exchange(byte, to), to}.Of(item.document.text));
  };
  for (const text::Passage& passage : item.passages) {
    begins_.push_back(advance(passage.span.begin));
    ends_.push_back(advance(passage.span.end));
  }
}

std::string_view Selection::TextOf(size_t index) const {
  return item_.passages[index].span.Of(item_.document.text);
}

void Selection::Mark(size_t index, std::vector<size_t>& added) {
  std::vector<bool>& kept = item_.kept;
  if (kept[index]) return;
  // It splits one gap into two; each that closes gives way to the white space that was there.
  size_ += (size_ == 0 ? 2 : 1) * kGapSize + ends_[index] - begins_[index];
  if (index == 0 || kept[index - 1]) {
    size_ = size_ - kGapSize + (index == 0 ? 0 : begins_[index] - ends_[index - 1]);
  }
  if (const bool last = index + 1 == kept.size(); last || kept[index + 1]) {
    size_ = size_ - kGapSize + (last ? 0 : begins_[index + 1] - ends_[index]);
  }
  kept[index] = true;
  added.push_back(index);
}

bool Selection::Keep(PassageRange range, size_t room) {
  if (ends_[range.last] - begins_[range.first] > room + size_) return false;
  const size_t before = size_;
  std::vector<size_t> added;
  for (size_t i = range.first; i <= range.last; ++i) Mark(i, added);

  const text::Passage& first = item_.passages[range.first];
  if (first.heading && first.kind != PassageKind::kHeading) Mark(*first.heading, added);
  for (const size_t edge : {first.block.first, first.block.last}) {
    if (!item_.passages[edge].IsContent()) Mark(edge, added);
  }
  if (size_ <= before + room) return true;
  for (const size_t i : added) item_.kept[i] = false;
  size_ = before;
  return false;
}

PassageRange Selection::Whole(size_t index) const {
  const text::Passage& passage = item_.passages[index];
  return passage.kind == PassageKind::kCode ? passage.block : PassageRange{index, index};
}

size_t Selection::WholeSize(size_t index) const {
  return ends_[Whole(index).last] - begins_[Whole(index).first];
}

bool Selection::KeepWhole(size_t index, size_t room) { return Keep(Whole(index), room); }
bool Selection::KeepPart(size_t index, size_t room) { return Keep({index, index}, room); }

bool Selection::IsEntryHeading(size_t index) const {
  const std::string_view title = text::HeadingTitle(TextOf(index));
  const size_t call = title.find('(');
  if (title.starts_with('`') || (call > 0 && call < title.size() && title[call - 1] != ' '))
    return true;
  const bool signature_follows =
      index + 1 < ends_.size() && item_.passages[index + 1].kind == PassageKind::kFence;
  return !title.contains(' ') &&
         (signature_follows || title.find_first_of("_.:") < title.size() - 1);
}

bool Selection::KeepEntry(size_t index, size_t room) {
  const std::vector<text::Passage>& passages = item_.passages;
  // The outermost that is small enough, since "Example" followed by code also looks like one.
  std::optional<PassageRange> entry;
  for (auto heading = passages[index].heading; heading; heading = passages[*heading].heading) {
    if (!IsEntryHeading(*heading)) continue;
    size_t last = index;
    const auto fits = [&] { return ends_[last] - begins_[*heading] <= kLargestEntry; };
    while (last + 1 < passages.size() && passages[last + 1].heading >= heading && fits()) ++last;
    if (!fits()) break;
    entry = {*heading, last};
  }
  return entry && Keep(*entry, room);
}

bool Selection::KeepExample(size_t index, size_t room) {
  const std::vector<text::Passage>& passages = item_.passages;
  const size_t lead = passages[index].kind == PassageKind::kCode ? Whole(index).first - 1 : index;
  if (lead >= passages.size() - 1 || passages[lead].kind != PassageKind::kProse) return false;
  const text::Passage& next = passages[lead + 1];
  const bool code_follows = next.kind == PassageKind::kFence || next.kind == PassageKind::kCode;
  return code_follows && Trim(TextOf(lead)).ends_with(':') && Keep({lead, next.block.last}, room);
}

void Selection::KeepStart(size_t index, size_t room) {
  if (room <= 2 * kGapSize) return;
  const text::Span span = item_.passages[index].span;
  std::string_view start = FirstCodePoints(TextOf(index), room - 2 * kGapSize);
  if (const size_t space = start.rfind(' ');
      start.size() < span.size() && space > start.size() / 2) {
    start = start.substr(0, space);
  }
  if (start.size() < span.size() && index + 1 == item_.passages.size()) {
    // The rest becomes a passage, so that its absence is marked.
    item_.passages.push_back(
        {.span = {span.begin + start.size(), span.end}, .block = {index + 1, index + 1}});
    item_.score.passages.emplace_back();
    item_.kept.push_back(false);
  }
  item_.passages[index].span.end = span.begin + start.size();
  item_.kept[index] = true;
  size_ = room;
}

}  // namespace discern::pipeline
