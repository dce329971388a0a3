#include "text/passages.h"

#include <algorithm>

#include "base/cut.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::text {
namespace {

// Sizes in code points. Smaller passages waste less of a budget; larger ones are judged better.
constexpr size_t kTargetSize = 280;
constexpr size_t kFragmentSize = 70;
constexpr size_t kLongestSentenceBytes = 520;
constexpr size_t kLongestHeadingBytes = 300;

size_t RunOf(std::string_view text, char c) {
  return std::min(text.find_first_not_of(c), text.size());
}

// The backticks or tildes that open a fenced block, or nothing.
std::string_view OpeningFence(std::string_view line) {
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const size_t size = RunOf(line, line[0]);
  const bool fits = line.size() <= kLongestHeadingBytes && !line.substr(size).contains(line[0]);
  return fits ? line.substr(0, size) : std::string_view();
}

bool IsHashHeading(std::string_view line) {
  const size_t level = RunOf(line, '#');
  return level >= 1 && level <= 6 && line.substr(level).starts_with(' ');
}

bool IsUnderline(std::string_view line) {
  return line.size() >= 3 && (RunOf(line, '=') == line.size() || RunOf(line, '-') == line.size());
}

bool IsTableRule(std::string_view line) {
  return line.contains('|') && line.contains('-') &&
         line.find_first_not_of("|-: \t") == std::string_view::npos;
}

class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text), lines_(SplitLines(text)) {}

  std::vector<Passage> Split() && {
    while (next_ < lines_.size()) {
      if (Line(next_).empty()) {
        ++next_;
      } else if (!OpeningFence(Line(next_)).empty()) {
        ReadFencedCode();
      } else if (const size_t count = HeadingLines(next_)) {
        const Span heading = Lines(next_, next_ + count);
        while (heading_ && Level(passages_[*heading_].span) >= Level(heading)) {
          heading_ = passages_[*heading_].heading;
        }
        Add(heading, PassageKind::kHeading);
        heading_ = passages_.size() - 1;
        next_ += count;
      } else if (StartsTable(next_)) {
        ReadTable();
      } else if (IsIndented(next_)) {
        ReadIndentedCode();
      } else {
        ReadProse();
      }
      CloseBlock();
    }
    return std::move(passages_);
  }

 private:
  [[nodiscard]] std::string_view Line(size_t line) const {
    return line < lines_.size() ? Trim(lines_[line]) : std::string_view();
  }

  [[nodiscard]] bool IsIndented(size_t line) const {
    return lines_[line].starts_with("    ") || lines_[line].starts_with('\t');
  }

  [[nodiscard]] Span Lines(size_t first, size_t end) const {
    return {static_cast<size_t>(lines_[first].data() - text_.data()),
            lines_[end - 1].data() - text_.data() + lines_[end - 1].size()};
  }

  [[nodiscard]] size_t HeadingLines(size_t line) const {
    if (lines_[line].size() > kLongestHeadingBytes) return 0;
    if (IsHashHeading(lines_[line])) return 1;
    const bool stands_alone = line == 0 || Line(line - 1).empty();
    return stands_alone && IsUnderline(Line(line + 1)) && !IsUnderline(Line(line)) ? 2 : 0;
  }

  [[nodiscard]] size_t Level(Span heading) const {
    const size_t hashes = RunOf(heading.Of(text_), '#');
    if (hashes > 0) return hashes;
    return Trim(heading.Of(text_)).ends_with('=') ? 1 : 2;
  }

  [[nodiscard]] bool StartsTable(size_t line) const {
    return Line(line).starts_with('|') || (Line(line).contains('|') && IsTableRule(Line(line + 1)));
  }

  [[nodiscard]] bool StartsStructure(size_t line) const {
    if (Line(line).empty()) return false;
    return !OpeningFence(Line(line)).empty() || HeadingLines(line) > 0 || StartsTable(line) ||
           (IsIndented(line) && Line(line - 1).empty());
  }

  [[nodiscard]] size_t Size(Span span) const { return CountCodePoints(span.Of(text_)); }

  void Add(Span span, PassageKind kind) { passages_.push_back({span, kind, heading_, {}}); }

  void CloseBlock() {
    for (size_t i = block_start_; i < passages_.size(); ++i) {
      passages_[i].block = {block_start_, passages_.size() - 1};
    }
    block_start_ = passages_.size();
  }

  // The sentences of some lines; the first on a line takes the line's indentation.
  [[nodiscard]] std::vector<Span> Sentences(Span lines) const {
    std::vector<Span> sentences = SplitSentences(lines.Of(text_), kLongestSentenceBytes);
    for (Span& sentence : sentences) {
      sentence = {lines.begin + sentence.begin, lines.begin + sentence.end};
      size_t start = sentence.begin;
      while (start > lines.begin && (text_[start - 1] == ' ' || text_[start - 1] == '\t')) --start;
      if (start == lines.begin || text_[start - 1] == '\n') sentence.begin = start;
    }
    return sentences;
  }

  // Adds the lines from `next_` up to `end`, joining them while the passage stays within `size`.
  void AddLines(size_t end, PassageKind kind, size_t size) {
    for (const size_t first = passages_.size(); next_ < end; ++next_) {
      if (Line(next_).empty()) continue;
      const Span line = Lines(next_, next_ + 1);
      if (passages_.size() > first && line.end - passages_.back().span.begin <= size) {
        passages_.back().span.end = line.end;
      } else if (line.size() <= 2 * kLongestSentenceBytes) {
        Add(line, kind);
      } else {
        for (const Span piece : Sentences(line)) Add(piece, kind);
      }
    }
  }

  void ReadFencedCode() {
    const std::string_view fence = OpeningFence(Line(next_));
    const auto closes = [&](std::string_view line) {
      return line.size() >= fence.size() && RunOf(line, fence[0]) == line.size();
    };
    Add(Lines(next_, next_ + 1), PassageKind::kFence);
    size_t end = ++next_;
    while (end < lines_.size() && !closes(Line(end))) ++end;
    AddLines(end, PassageKind::kCode, kTargetSize);
    if (end < lines_.size()) AddLines(end + 1, PassageKind::kFence, 0);
  }

  void ReadIndentedCode() {
    size_t end = next_;
    while (end < lines_.size() &&
           (Line(end).empty() || (IsIndented(end) && OpeningFence(Line(end)).empty())))
      ++end;
    AddLines(end, PassageKind::kCode, kTargetSize);
  }

  void ReadTable() {
    if (IsTableRule(Line(next_ + 1))) {
      Add(Lines(next_, next_ + 2), PassageKind::kTableHeader);
      next_ += 2;
    }
    size_t end = next_;
    while (Line(end).contains('|')) ++end;
    AddLines(end, PassageKind::kTableRow, 0);
  }

  // A fragment, such as a title or a question in plain text, goes with what follows it.
  void ReadProse() {
    size_t end = next_ + 1;
    while (end < lines_.size() && !StartsStructure(end)) ++end;
    const size_t first = passages_.size();
    const std::vector<Span> sentences = Sentences(Lines(next_, end));
    size_t size = 0;
    for (const Span sentence : sentences) {
      const size_t added = Size(sentence) + 1;
      if (passages_.size() > first) {
        const std::string_view gap = Span{passages_.back().span.end, sentence.begin}.Of(text_);
        const auto breaks = std::ranges::count(gap, '\n');
        const bool ended = breaks > 1 || (breaks == 1 && Closes(passages_.back().span));
        if (size < kFragmentSize || (!ended && size + added <= kTargetSize)) {
          passages_.back().span.end = sentence.end;
          size += added;
          continue;
        }
        if (ended) CloseBlock();
      }
      Add(sentence, PassageKind::kProse);
      size = added;
    }
    next_ = end;
  }

  // Whether a line break after `span` ends a paragraph, as in text that has no blank lines.
  [[nodiscard]] bool Closes(Span span) const {
    const std::string_view passage = span.Of(text_);
    return passage.size() - passage.rfind('\n') > kFragmentSize + 30 &&
           (passage.ends_with('.') || passage.ends_with('!') || passage.ends_with("。"));
  }

  std::string_view text_;
  std::vector<std::string_view> lines_;
  size_t next_ = 0;  // the first line not yet read
  std::optional<size_t> heading_;
  size_t block_start_ = 0;
  std::vector<Passage> passages_;
};

}  // namespace

std::vector<Passage> SplitPassages(std::string_view text) { return Splitter(text).Split(); }

std::string_view HeadingTitle(std::string_view heading) {
  heading = FirstLine(heading);
  return Trim(heading.substr(RunOf(heading, '#')));
}

}  // namespace discern::text
