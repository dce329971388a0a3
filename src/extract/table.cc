#include "extract/table.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"

namespace discern::extract {
namespace {

// Spans and padding stop here, so that a few bytes of markup cannot ask for a huge grid.
constexpr std::size_t kMaxFilledColumns = 40;
constexpr std::size_t kLongestRepeatedCell = 120;

using Row = std::vector<std::string>;

std::size_t SpanOf(const Dom& dom, NodeId cell, Attribute attribute) {
  const std::string_view text = Trim(dom.Get(cell, attribute));
  std::size_t span = 1;
  std::from_chars(text.data(), text.data() + text.size(), span);
  return std::max<std::size_t>(span, 1);
}

class Grid {
 public:
  void StartRow() { row_.clear(); }

  void AddCell(const std::string& text, const std::string& repeated, std::size_t columns,
               std::size_t rows) {
    FillFromAbove();
    for (std::size_t i = 0; i == 0 || (i < columns && row_.size() < kMaxFilledColumns); ++i) {
      if (row_.size() < kMaxFilledColumns) above_[row_.size()] = {i == 0 ? repeated : "", rows - 1};
      row_.push_back(i == 0 ? text : "");
    }
  }

  Row EndRow() {
    std::size_t covered = 0;
    for (std::size_t column = row_.size(); column < kMaxFilledColumns; ++column) {
      if (above_[column].rows_left > 0) covered = column + 1;
    }
    for (FillFromAbove(); row_.size() < covered; FillFromAbove()) row_.emplace_back();
    return std::move(row_);
  }

 private:
  struct Spanning {
    std::string text;
    std::size_t rows_left = 0;
  };

  void FillFromAbove() {
    while (row_.size() < kMaxFilledColumns && above_[row_.size()].rows_left > 0) {
      --above_[row_.size()].rows_left;
      row_.push_back(above_[row_.size()].text);
    }
  }

  Row row_;
  std::vector<Spanning> above_{kMaxFilledColumns};
};

std::string MarkdownRow(const Row& row, std::size_t width) {
  std::string line = "|";
  for (std::size_t i = 0; i < std::max(row.size(), width); ++i) {
    line += ' ' + (i < row.size() ? ReplaceAll(row[i], "|", "\\|") : "") + " |";
  }
  return line + '\n';
}

}  // namespace

std::string WriteTable(const Page& page, NodeId table, Markup markup,
                       const std::function<std::string(NodeId)>& write_cell) {
  const Dom& dom = page.dom;
  std::vector<Row> rows;
  std::size_t width = 0;
  Grid grid;
  const auto end_row = [&] {
    Row row = grid.EndRow();
    grid.StartRow();
    if (std::ranges::all_of(row, &std::string::empty)) return;
    width = std::max(width, row.size());
    rows.push_back(std::move(row));
  };
  NodeId current_row = 0;
  for (NodeId node = table + 1; node < dom.end(table); ++node) {
    if (page.Hidden(node) || !IsCell(dom.tag(node))) continue;
    if (current_row != 0 && dom.parent(node) != current_row) end_row();
    current_row = dom.parent(node);
    const std::string text = write_cell(node);
    const bool repeats = markup == Markup::kMarkdown && text.size() <= kLongestRepeatedCell;
    grid.AddCell(text, repeats ? text : "", SpanOf(dom, node, Attribute::kColumnSpan),
                 SpanOf(dom, node, Attribute::kRowSpan));
    node = dom.end(node) - 1;
  }
  end_row();

  std::string lines;
  for (const Row& row : rows) {
    if (markup == Markup::kNone) {
      lines += Join(row, "\t") + '\n';
    } else if (lines.empty()) {
      lines = MarkdownRow(row, width) + MarkdownRow(Row(width, "---"), width);
    } else {
      lines += MarkdownRow(row, std::min(width, kMaxFilledColumns));
    }
  }
  if (!lines.empty()) lines.pop_back();
  return lines;
}

}  // namespace discern::extract
