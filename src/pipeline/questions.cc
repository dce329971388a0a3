#include "pipeline/questions.h"

#include <algorithm>

#include "base/csv.h"
#include "base/json_schema.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::pipeline {
namespace {

constexpr size_t kMostQuestions = 100'000;

Status Add(JsonArray& questions, JsonObject question, size_t line) {
  if (const Status checked = CheckQuestion(question); !checked) {
    return Fail(ErrorCode::kInvalid, "line {}: {}", line, checked.error().message);
  }
  if (questions.size() == kMostQuestions) {
    return Fail(ErrorCode::kTooLarge, "more than {} questions; split the file", kMostQuestions);
  }
  if (GetString(question, "id").value_or("").empty()) question["id"] = fmt::format("line {}", line);
  questions.emplace_back(std::move(question));
  return {};
}

Result<JsonArray> ParseJsonLines(std::string_view text) {
  JsonArray questions;
  size_t number = 0;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    if (IsBlankJson(line)) continue;
    auto question = ParseJsonObject(line);
    if (!question) {
      return Fail(ErrorCode::kInvalid, "line {}: {}", number,
                  ReplaceAll(question.error().message, "line 1, ", ""));
    }
    if (const auto id = GetInteger(*question, "id")) (*question)["id"] = std::to_string(*id);
    DISCERN_TRY(Add(questions, *std::move(question), number));
  }
  return questions;
}

struct Columns {
  std::optional<size_t> id;
  std::optional<size_t> query;
  std::vector<size_t> answers;
};

std::optional<Columns> AsHeader(const CsvRow& row) {
  Columns columns;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const std::string name = ToLower(Trim(row.cells[i]));
    if (name == "id") columns.id = i;
    if (name == "query" || name == "question" || name == "questions") columns.query = i;
    if (name.starts_with("answer") || name.starts_with("expected")) columns.answers.push_back(i);
  }
  return columns.query && !columns.answers.empty() ? std::optional(columns) : std::nullopt;
}

Result<JsonArray> ReadRows(std::span<const CsvRow> rows, const Columns& columns, size_t width) {
  JsonArray questions;
  for (const CsvRow& row : rows) {
    const auto is_blank = [](const std::string& cell) { return Trim(cell).empty(); };
    const auto cell = [&](size_t i) { return i < row.cells.size() ? Trim(row.cells[i]) : ""; };
    if (std::ranges::all_of(row.cells, is_blank)) continue;
    if (!std::ranges::all_of(std::span(row.cells).subspan(std::min(width, row.cells.size())),
                             is_blank)) {
      return Fail(ErrorCode::kInvalid,
                  "line {}: more cells than the header has; quote a cell that holds the separator",
                  row.line);
    }
    JsonArray answers;
    for (const size_t column : columns.answers) {
      for (const std::string_view answer : SplitLines(cell(column))) {
        if (!Trim(answer).empty()) answers.emplace_back(Trim(answer));
      }
    }
    DISCERN_TRY(Add(questions,
                    {{"id", columns.id ? cell(*columns.id) : ""},
                     {"query", cell(*columns.query)},
                     {"answers", std::move(answers)}},
                    row.line));
  }
  return questions;
}

// The separator is the one under which some early line is a header; title rows may precede it.
Result<JsonArray> ParseTable(std::string_view text) {
  constexpr size_t kHeaderWithinBytes = 4096;
  std::string start = ReplaceAll(text.substr(0, kHeaderWithinBytes), "\r", "\n");
  for (const std::string_view line : SplitLines(start)) {
    for (const char separator : {',', ';', '\t'}) {
      const auto alone = ParseCsv(line, separator);
      if (!alone || !AsHeader(alone->front())) continue;
      DISCERN_ASSIGN(const std::vector<CsvRow> rows, ParseCsv(text, separator));
      for (auto row = rows.begin(); row != rows.end(); ++row) {
        if (const auto columns = AsHeader(*row)) {
          return ReadRows({row + 1, rows.end()}, *columns, row->cells.size());
        }
      }
    }
  }
  return Fail(ErrorCode::kInvalid,
              "line 1: expected JSON Lines, or CSV with the columns `question` and `answer`");
}

}  // namespace

Result<JsonArray> ParseQuestionFile(std::string_view bytes) {
  const std::string text = DecodeText(bytes);
  DISCERN_ASSIGN(JsonArray questions,
                 Trim(text).starts_with('{') ? ParseJsonLines(text) : ParseTable(text));
  if (questions.empty()) return Fail(ErrorCode::kInvalid, "there are no questions in it");
  return questions;
}

Status CheckQuestion(const JsonObject& question) {
  static const JsonObject schema = *ParseJsonObject(R"({
    "type": "object", "required": ["query", "answers"], "properties": {
      "id": {"type": "string"},
      "query": {"type": "string", "minLength": 1, "maxLength": 20000},
      "answers": {"type": "array", "minItems": 1, "maxItems": 1000,
                  "items": {"type": "string", "minLength": 1}},
      "results": {"type": "array", "maxItems": 1000, "items": {
        "type": "object", "required": ["text"], "properties": {
          "url": {"type": "string"}, "title": {"type": "string"}, "text": {"type": "string"}}}}}})");
  return CheckSchema(question, schema);
}

std::optional<std::vector<search::Document>> GivenResults(const JsonObject& question) {
  const Json* results = question.if_contains("results");
  if (results == nullptr || !results->is_array()) return std::nullopt;
  std::vector<search::Document> documents;
  for (const Json& result : results->get_array()) {
    const auto field = [&](std::string_view key) {
      return std::string(GetString(result.get_object(), key).value_or(""));
    };
    documents.push_back(
        {field("url"), field("title"), field("text"), ParseDay(field("published"))});
  }
  return documents;
}

}  // namespace discern::pipeline
