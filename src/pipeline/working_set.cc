#include "pipeline/working_set.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::pipeline {

bool Item::IsCut() const { return std::ranges::find(kept, false) != kept.end(); }

bool Item::IsCutToNothing() const { return IsCut() && std::ranges::find(kept, true) == kept.end(); }

size_t Item::OmittedSize() const {
  size_t size = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    const size_t end = i + 1 < kept.size() ? passages[i + 1].span.begin : document.text.size();
    const size_t begin = kept[i] ? passages[i].span.end : passages[i].span.begin;
    const bool joined = kept[i] && (i + 1 == kept.size() || kept[i + 1]);
    if (!joined) size += CountCodePoints(text::Span{begin, end}.Of(document.text));
  }
  return size;
}

std::string Item::OmittedSections() const {
  constexpr size_t kMostNamed = 8;
  constexpr size_t kLongestTitle = 60;
  std::vector<bool> shown = kept;
  for (size_t i = shown.size(); i-- > 0;) {
    if (shown[i] && passages[i].heading) shown[*passages[i].heading] = true;
  }
  std::vector<std::string> titles;
  size_t more = 0;
  for (size_t i = 0; i < shown.size(); ++i) {
    const text::Passage& passage = passages[i];
    if (shown[i] || passage.kind != text::PassageKind::kHeading) continue;
    if (titles.size() == kMostNamed) {
      ++more;
    } else if (!passage.heading || shown[*passage.heading]) {
      titles.push_back(OneLine(text::HeadingTitle(passage.span.Of(document.text)), kLongestTitle));
    }
  }
  if (more > 0) titles.push_back(fmt::format("{} more", more));
  return Join(titles, "; ");
}

std::string Item::KeptText() const {
  const std::string_view source = document.text;
  if (kept.empty()) return document.text;
  // A gap inside a line stays on that line.
  const auto separator_before = [&](size_t i) {
    const text::Span between{passages[i - 1].span.end, passages[i].span.begin};
    return between.Of(source).contains('\n') ? '\n' : ' ';
  };
  std::string text;
  for (size_t i = 0; i < passages.size(); ++i) {
    const bool follows_kept = i > 0 && kept[i - 1];
    if (kept[i] && follows_kept) {
      text += text::Span{passages[i - 1].span.end, passages[i].span.end}.Of(source);
    } else if (kept[i] || follows_kept || i == 0) {
      if (i > 0) text += separator_before(i);
      text += kept[i] ? passages[i].span.Of(source) : kGap;
    }
  }
  return text;
}

void WorkingSet::Add(std::vector<search::Document> documents) {
  for (search::Document& document : documents) {
    items.push_back({.document = std::move(document), .index = items.size() + dropped.size()});
  }
}

void WorkingSet::DropRejected() {
  const auto rejected = std::ranges::stable_partition(items, &std::string::empty, &Item::reason);
  std::ranges::move(rejected, std::back_inserter(dropped));
  items.erase(rejected.begin(), rejected.end());
}

Volume WorkingSet::volume() const {
  Volume volume;
  for (const Item& item : items) {
    if (item.IsCutToNothing()) continue;
    ++volume.items;
    if (item.screened) {
      volume.chars += CountCodePoints(item.screened->text);
    } else {
      volume.chars += item.kept.empty() ? CountCodePoints(item.document.text)
                                        : CountCodePoints(item.KeptText());
    }
  }
  return volume;
}

std::string CountReasons(const std::vector<Item>& items) {
  std::map<std::string_view, size_t> counts;
  for (const Item& item : items) ++counts[item.reason];
  counts.erase("");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [reason, count] : counts) parts.push_back(fmt::format("{} {}", count, reason));
  return parts.empty() ? "all passed" : Join(parts, ", ");
}

StageRecord::StageRecord(WorkingSet& set, std::string name)
    : set_(set), stage_{.name = std::move(name), .in = set.volume()} {}

StageRecord::~StageRecord() {
  stage_.out = set_.volume();
  stage_.ms = stopwatch_.ElapsedMs();
  set_.stages.push_back(std::move(stage_));
}

}  // namespace discern::pipeline
