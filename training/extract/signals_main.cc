// Prints the content model's inputs for train.py, so that they are computed in one place.
//
// Reads one JSON object a line, {html, url}, and answers each with {texts, rows}: the text and the
// signals of every block. Given `scores` as well, it answers {text}: what they select.

#include <iostream>

#include "base/json.h"
#include "extract/markdown.h"
#include "extract/parse.h"
#include "extract/select.h"

namespace discern::extract {
namespace {

Result<JsonObject> Answer(std::string_view line) {
  DISCERN_ASSIGN(const JsonObject request, ParseJsonObject(line));
  DISCERN_ASSIGN(Dom dom, ParseHtml(GetString(request, "html").value_or(""), Deadline()));
  const Page page = LayOut(std::move(dom));
  const Signals signals(page, FindMetadata(page, GetString(request, "url").value_or("")));
  std::vector<float> scores;
  for (const Json& score : GetArray(request, "scores")) {
    scores.push_back(static_cast<float>(AsNumber(score).value_or(0)));
  }
  if (!scores.empty()) {
    return JsonObject{
        {"text", Render(page, SelectByScores(page, signals, scores), Markup::kNone, "")}};
  }
  JsonArray texts;
  JsonArray rows;
  SignalRow row;
  for (std::size_t block = 0; block < page.blocks.size(); ++block) {
    signals.Describe(block, row);
    texts.emplace_back(page.TextOf(page.blocks[block]));
    rows.emplace_back(JsonArray(row.values().begin(), row.values().end()));
  }
  return JsonObject{{"texts", std::move(texts)}, {"rows", std::move(rows)}};
}

}  // namespace
}  // namespace discern::extract

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    const auto reply = discern::extract::Answer(line);
    if (!reply) {
      std::cerr << reply.error().message << '\n';
      return 1;
    }
    std::cout << discern::ToJson(*reply) << '\n' << std::flush;
  }
}
