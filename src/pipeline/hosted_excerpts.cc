#include "pipeline/hosted_excerpts.h"

#include <algorithm>

namespace discern::pipeline {
namespace {

// In bytes. A question costs about as many tokens as 160 bytes of text, so less is not worth one.
constexpr size_t kLeastExcerpt = 240;
// Within what self-hosted servers take.
constexpr size_t kMostExhibitBytes = 24'000;
constexpr size_t kMostExcerpts = 48;
constexpr size_t kMostHeadingBytes = 1'200;

class MaskedPage {
 public:
  MaskedPage(std::string_view text, const secrets::Scrubber& scrubber)
      : text_(text),
        scrubber_(scrubber),
        findings_(scrubber.WithRepeats(text, scrubber.Detect(text))) {}

  // A secret that lies partly in `span` is masked as if all of it did.
  [[nodiscard]] std::string Cut(text::Span span) const {
    auto finding = std::ranges::upper_bound(findings_, span.begin, {}, &secrets::Finding::end);
    std::vector<secrets::Finding> inside;
    for (; finding != findings_.end() && finding->begin < span.end; ++finding) {
      span = {std::min(span.begin, finding->begin), std::max(span.end, finding->end)};
      inside.push_back({finding->begin - span.begin, finding->end - span.begin, finding->kind});
    }
    return scrubber_.Replace(span.Of(text_), inside);
  }

 private:
  std::string_view text_;
  const secrets::Scrubber& scrubber_;
  std::vector<secrets::Finding> findings_;
};

// A heading, fence or table header goes with the content after it.
std::vector<Excerpt> ExcerptsOf(const Item& item, const std::vector<bool>& shortlisted,
                                const MaskedPage& page) {
  std::vector<Excerpt> excerpts;
  bool has_content = false;
  for (size_t i = 0; i < item.passages.size(); ++i) {
    if (!shortlisted[i]) continue;
    const text::Passage& passage = item.passages[i];
    const bool closes_code = passage.kind == text::PassageKind::kFence && i == passage.block.last;
    const size_t size = excerpts.empty() ? 0 : excerpts.back().text.size();
    const bool breaks = has_content && !closes_code &&
                        (!passage.IsContent() || !shortlisted[i - 1] || size >= kLeastExcerpt);
    if (excerpts.empty() || breaks || size >= kMostExhibitBytes) {
      excerpts.emplace_back();
      has_content = false;
    }
    Excerpt& excerpt = excerpts.back();
    excerpt.text += (excerpt.passages.empty() ? "" : "\n") + page.Cut(passage.span);
    excerpt.passages.push_back(i);
    has_content = has_content || passage.IsContent();
  }
  return excerpts;
}

std::string OtherHeadings(const Item& item, const std::vector<bool>& shortlisted,
                          const MaskedPage& page) {
  std::string headings;
  for (size_t i = 0; i < item.passages.size(); ++i) {
    if (shortlisted[i] || item.passages[i].kind != text::PassageKind::kHeading) continue;
    if (!headings.empty()) headings += "; ";
    headings += text::HeadingTitle(page.Cut(item.passages[i].span));
    if (headings.size() > kMostHeadingBytes) return {};
  }
  return headings;
}

}  // namespace

std::vector<Exhibit> ExhibitsOf(const Item& item, const std::vector<bool>& shortlisted,
                                const secrets::Scrubber& scrubber) {
  const MaskedPage page(item.document.text, scrubber);
  std::vector<Exhibit> exhibits;
  size_t bytes = 0;
  for (Excerpt& excerpt : ExcerptsOf(item, shortlisted, page)) {
    bytes += excerpt.text.size();
    if (exhibits.empty() || bytes > kMostExhibitBytes ||
        exhibits.back().excerpts.size() == kMostExcerpts) {
      exhibits.emplace_back();
      bytes = excerpt.text.size();
    }
    exhibits.back().excerpts.push_back(std::move(excerpt));
  }
  if (!exhibits.empty()) exhibits.front().other_headings = OtherHeadings(item, shortlisted, page);
  return exhibits;
}

}  // namespace discern::pipeline
