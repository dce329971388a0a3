#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace discern::extract {

enum class Markup : std::uint8_t { kMarkdown, kNone };

// Lays out text as a browser would: white space collapses, and breaks, list markers and inline
// marks appear only once there is text for them. So empty elements leave nothing behind.
class Writer {
 public:
  enum class Gap : std::uint8_t { kNone, kSpace, kLine, kParagraph };

  explicit Writer(Markup markup) : markup_(markup) {}

  // Outside text: anything that Markdown would take for structure is escaped.
  void Text(std::string_view text);
  // Markup or code on one line, written as it is.
  void Literal(std::string_view text);
  // A block of lines, written as they are.
  void Lines(std::string_view text);

  // At least this much goes before the next text.
  void Separate(Gap gap);
  // A <br>: the second in a row starts a paragraph.
  void BreakLine();

  // Inline marks, such as "**" and "**". They are closed at the end of a line and opened again.
  void OpenMark(std::string opening, std::string closing);
  void CloseMark();

  // Until the matching Outdent, the next line starts with `first` and later ones with `rest`.
  void Indent(std::string first, std::string rest);
  void Outdent();

  // While set, every break is written as `separator`, as in a heading or a table cell.
  std::string_view JoinLinesWith(std::string_view separator);

  // The last character written, or a space if a gap is due.
  [[nodiscard]] char last() const { return out_.empty() || gap_ != Gap::kNone ? ' ' : out_.back(); }
  std::string Finish() && { return std::move(out_); }

 private:
  struct Mark {
    std::string opening;
    std::string closing;
    bool written = false;
  };
  struct Margin {
    std::string first;
    std::string rest;
    bool started = false;
  };

  // Writes the pending gap, margins and marks. Returns whether a line has just begun.
  bool BeginText();
  void EndMarks();
  [[nodiscard]] std::size_t MarginLimit() const;
  void WriteMargins();
  void WriteBlankLine();
  void Word(std::string_view word);

  Markup markup_;
  std::string out_;
  Gap gap_ = Gap::kNone;
  std::string_view joiner_;
  std::vector<Mark> marks_;
  std::vector<Margin> margins_;
};

}  // namespace discern::extract
