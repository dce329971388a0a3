#pragma once

#include <string>
#include <vector>

#include "cli/verb.h"

// What the verbs `decide` and `judge-many` share.
namespace discern::cli {

// `own`, followed by the options that shape a question and choose a judge.
std::vector<Option> WithQuestionOptions(std::vector<Option> own);

// A choice if --option was given, a score if --level was, else a noul.
Result<JsonObject> QuestionFrom(const JsonObject& args, std::string_view instructions);

// "yes 0.93", "billing 0.74" or "1.25 of 2".
std::string ShowAnswer(const JsonObject& answer);
// "jev-1.14.0, 487 tokens, $0.00002" or "jev-1.14.0, from the cache".
std::string ShowCost(const JsonObject& reply);

}  // namespace discern::cli
