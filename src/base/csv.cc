#include "base/csv.h"

#include "base/strings.h"

namespace discern {
namespace {

std::string ToCell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return ToJson(value);
  const std::string_view text = value.get_string();
  const bool is_formula = Trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  return fmt::format("\"{}{}\"", is_formula ? "'" : "", ReplaceAll(text, "\"", "\"\""));
}

}  // namespace

Result<std::vector<CsvRow>> ParseCsv(std::string_view text, char separator) {
  std::vector<CsvRow> rows{{1, {""}}};
  size_t line = 1;
  size_t quoted_since = 0;  // a line, or 0 outside quotes
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i] == '\r' ? '\n' : text[i];
    if (text.substr(i, 2) == "\r\n") ++i;
    if (c == '\n') ++line;
    std::string& cell = rows.back().cells.back();
    if (quoted_since > 0) {
      if (c != '"') {
        cell += c;
      } else if (text.substr(i, 2) == "\"\"") {
        cell += text[++i];
      } else {
        quoted_since = 0;
      }
    } else if (c == '"' && Trim(cell).empty()) {
      quoted_since = line;
    } else if (c == separator) {
      rows.back().cells.emplace_back();
    } else if (c == '\n') {
      rows.push_back({line, {""}});
    } else {
      cell += c;
    }
  }
  if (quoted_since > 0) {
    return Fail(ErrorCode::kInvalid, "line {}: a quote is opened and never closed", quoted_since);
  }
  return rows;
}

std::string ToCsvLine(const JsonArray& cells) {
  std::vector<std::string> written;
  for (const Json& cell : cells) written.push_back(ToCell(cell));
  return Join(written, ",") + "\r\n";
}

}  // namespace discern
