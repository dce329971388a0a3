#include "extract/writer.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace discern::extract {
namespace {

// Margins past these limits add nothing for a reader, and would let a page expand a hundredfold.
constexpr std::size_t kMaxMargins = 10;
constexpr std::size_t kMaxIndentedBytes = std::size_t{16} << 20U;

std::size_t SpaceAt(std::string_view text, std::size_t i) {
  if (IsSpace(text[i])) return 1;
  return text[i] == '\xc2' && text.substr(i).starts_with("\u00a0") ? 2 : 0;
}

bool OpensBlock(std::string_view word) {
  const auto only = [&](char c) { return word.find_first_not_of(c) == std::string_view::npos; };
  return only('#') || word.starts_with('>') || word.starts_with("```") || word.starts_with("~~~") ||
         (word.size() > 2 && (only('=') || only('-')));
}

}  // namespace

void Writer::Text(std::string_view text) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t space = SpaceAt(text, i);
    if (space == 0) {
      ++i;
      continue;
    }
    Word(text.substr(start, i - start));
    Separate(Gap::kSpace);
    start = i += space;
  }
  Word(text.substr(start));
}

void Writer::Word(std::string_view word) {
  if (word.empty()) return;
  const bool line_begins = BeginText();
  if (markup_ == Markup::kNone) {
    out_ += word;
    return;
  }
  if (line_begins && OpensBlock(word)) out_ += '\\';
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char next = i + 1 < word.size() ? word[i + 1] : ' ';
    const bool opens_tag = word[i] == '<' && (IsAlpha(next) || next == '/' || next == '!');
    if (opens_tag || (word[i] == ']' && next == '(')) out_ += '\\';
    out_ += word[i];
  }
}

void Writer::Literal(std::string_view text) {
  if (text.empty()) return;
  BeginText();
  out_ += text;
}

void Writer::Lines(std::string_view text) {
  EndMarks();
  std::vector<Mark> suspended = std::exchange(marks_, {});
  Separate(Gap::kParagraph);
  bool first = true;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    start += line.size() + 1;
    if (std::exchange(first, false)) {
      BeginText();
    } else if (line.empty()) {
      WriteBlankLine();
    } else {
      out_ += '\n';
      WriteMargins();
    }
    out_ += line;
  }
  Separate(Gap::kParagraph);
  marks_ = std::move(suspended);
}

void Writer::Separate(Gap gap) { gap_ = std::max(gap_, gap); }

void Writer::BreakLine() { gap_ = gap_ >= Gap::kLine ? Gap::kParagraph : Gap::kLine; }

void Writer::OpenMark(std::string opening, std::string closing) {
  marks_.push_back({std::move(opening), std::move(closing)});
}

void Writer::CloseMark() {
  if (marks_.back().written) out_ += marks_.back().closing;
  marks_.pop_back();
}

void Writer::Indent(std::string first, std::string rest) {
  margins_.push_back({std::move(first), std::move(rest)});
}

void Writer::Outdent() { margins_.pop_back(); }

std::string_view Writer::JoinLinesWith(std::string_view separator) {
  return std::exchange(joiner_, separator);
}

bool Writer::BeginText() {
  const bool awaits_margin = !margins_.empty() && !margins_.back().started;
  const bool joins = !joiner_.empty() && !awaits_margin;
  const bool line_begins = out_.empty() || awaits_margin || (gap_ >= Gap::kLine && !joins);
  if (line_begins) {
    EndMarks();
    if (!out_.empty()) {
      if (gap_ == Gap::kParagraph) WriteBlankLine();
      out_ += '\n';
    }
    WriteMargins();
  } else if (gap_ != Gap::kNone) {
    out_ += gap_ == Gap::kSpace ? " " : joiner_;
  }
  gap_ = Gap::kNone;
  for (Mark& mark : marks_) {
    if (!std::exchange(mark.written, true)) out_ += mark.opening;
  }
  return line_begins;
}

void Writer::EndMarks() {
  for (std::size_t i = marks_.size(); i-- > 0;) {
    Mark& mark = marks_[i];
    if (!std::exchange(mark.written, false)) continue;
    out_ += mark.closing;
    // A link around several blocks is given once.
    if (mark.opening == "[") mark = {};
  }
}

std::size_t Writer::MarginLimit() const {
  return out_.size() > kMaxIndentedBytes ? 0 : std::min(margins_.size(), kMaxMargins);
}

void Writer::WriteMargins() {
  for (std::size_t i = 0; i < margins_.size(); ++i) {
    const bool started = std::exchange(margins_[i].started, true);
    if (!started) out_ += margins_[i].first;
    if (started && i < MarginLimit()) out_ += margins_[i].rest;
  }
}

void Writer::WriteBlankLine() {
  out_ += '\n';
  for (std::size_t i = 0; i < MarginLimit(); ++i) {
    if (margins_[i].started) out_ += margins_[i].rest;
  }
  while (out_.back() == ' ') out_.pop_back();
}

}  // namespace discern::extract
