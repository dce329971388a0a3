#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace discern::screen {

// Bytes [begin, end) of a text.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view Of(std::string_view text) const {
    return text.substr(begin, size());
  }
  bool operator==(const Range&) const = default;
};

// What kind of place a sentence stands in.
enum class Setting : uint8_t { kProse, kValue, kCell, kComment, kListItem, kHeading, kQuote };

// What is judged as one: a sentence, or a window of a very long one.
struct Unit {
  Range range;
  Range passage;  // The paragraph, line, string value or table cell that holds it.
  Setting setting = Setting::kProse;
  bool fenced = false;  // Inside a Markdown code block.
};

// Cuts prose, code, logs, tables and JSON into units, in order. Every byte other than white space
// and the separators themselves is in at least one unit. Linear in the text; any bytes are valid.
std::vector<Unit> SplitUnits(std::string_view text);

}  // namespace discern::screen
