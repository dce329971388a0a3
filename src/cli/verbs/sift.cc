#include "base/strings.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "cli/verb.h"
#include "extract/document.h"

namespace discern::cli {
namespace {

bool IsResult(const Json& value) {
  return value.is_object() && value.get_object().contains("text");
}

// JSON as copied from a chat.
std::string_view WithoutJsonFence(std::string_view text) {
  const std::string_view whole = Trim(text);
  const size_t body = whole.find('\n');
  if (!whole.starts_with("```json") || body == std::string_view::npos) return text;
  const size_t end = whole.find("\n```", body);
  return end + 4 == whole.size() ? whole.substr(body, end - body) : text;
}

// A list of results, an object with `results`, or one result a line. Anything else is a page.
std::optional<JsonArray> AsResults(std::string_view text) {
  if (auto whole = ParseJson(text)) {
    const Json* list = whole->is_object() ? whole->get_object().if_contains("results") : &*whole;
    if (list != nullptr && list->is_array()) return list->get_array();
  }
  JsonArray results;
  for (const std::string_view line : SplitLines(text)) {
    if (Trim(line).empty()) continue;
    auto result = ParseJson(line);
    if (!result || !IsResult(*result)) return std::nullopt;
    results.push_back(*std::move(result));
  }
  return results;
}

Status AddResults(const std::string& name, const Deadline& deadline, JsonArray& results) {
  const std::string label = name.empty() || name == "-" ? "standard input" : name;
  DISCERN_ASSIGN(const std::string bytes, ReadInput(name, extract::kMaxSourceBytes));
  const std::string decoded = DecodeText(bytes);
  const std::string_view text = WithoutJsonFence(decoded);
  if (Trim(text).empty()) return Fail(ErrorCode::kInvalid, "{} is empty", label);
  if (auto listed = AsResults(text)) {
    results.insert(results.end(), listed->begin(), listed->end());
    return {};
  }
  // Damaged results must not be sifted as if they were prose.
  const std::string_view start = Trim(text);
  if (start.starts_with('{') ||
      (start.starts_with('[') && Trim(start.substr(1)).starts_with('{'))) {
    const auto parsed = ParseJson(text);
    return Fail(ErrorCode::kInvalid, "{}: {}", label,
                parsed ? "expected a list of results, each with `text`" : parsed.error().message);
  }
  DISCERN_ASSIGN(const extract::Document page, extract::ReadDocument({bytes, "", name}, deadline));
  if (page.outcome != extract::Outcome::kContent)
    return Fail(ErrorCode::kInvalid, "{}: {}", label, page.problem);
  results.push_back(JsonObject{{"url", label},
                               {"title", page.title},
                               {"text", page.markdown},
                               {"published", page.published}});
  return {};
}

Result<int> Sift(Invocation& invocation) {
  std::vector<std::string> files = GetStrings(invocation.args, "files");
  if (files.empty()) files.emplace_back();
  JsonArray results;
  for (const std::string& file : files)
    DISCERN_TRY(AddResults(file, invocation.call.deadline, results));
  JsonObject request = invocation.args;
  request.erase("files");
  request["results"] = std::move(results);
  return invocation.RunAndPrintText("sift", request);
}

const Registered<Verb> kSift({
    .name = "sift",
    .summary = "Cut results or documents that you already have to the passages that answer",
    .details =
        R"(Each file, or standard input, is a document (text, Markdown, HTML, PDF) or holds results as JSON:
[{"url", "title", "text", "published"?}, …], the same under "results", or one result a line.

Examples:
  discern sift "what is the default timeout?" manual.md faq.html
  discern sift --budget 1500 "rate limits" < results.json)",
    .options = {{"query", "The question, in quotes", Takes::kText, true},
                {"files", "What to sift; standard input if none", Takes::kList},
                {"--budget", "The most characters of passages to print", Takes::kInteger}},
    .run = Sift,
});

}  // namespace
}  // namespace discern::cli
