#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "search/provider.h"

// Files of questions with expected answers. A question is
// {id, query, answers: [...], results?: [{url, title, text, published?}]}.
namespace discern::pipeline {

// Reads JSON Lines, or CSV with a header row. An error names the line.
Result<JsonArray> ParseQuestionFile(std::string_view bytes);

Status CheckQuestion(const JsonObject& question);

// The results that a checked question brings in place of a search, if it brings any.
std::optional<std::vector<search::Document>> GivenResults(const JsonObject& question);

}  // namespace discern::pipeline
