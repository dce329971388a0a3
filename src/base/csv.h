#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace discern {

struct CsvRow {
  size_t line = 0;  // where it starts, from 1
  std::vector<std::string> cells;
};

// Reads RFC 4180 with any line ending. Fails, naming the line, on a quote that is never closed.
Result<std::vector<CsvRow>> ParseCsv(std::string_view text, char separator);

// One line. Null is an empty cell. A string that a spreadsheet would take for a formula gets a
// leading apostrophe.
std::string ToCsvLine(const JsonArray& cells);

}  // namespace discern
