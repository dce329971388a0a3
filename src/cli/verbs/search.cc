#include "cli/verb.h"

namespace discern::cli {
namespace {

Result<int> Search(Invocation& invocation) {
  JsonObject request = invocation.args;
  if (const auto folder = GetString(invocation.args, "in")) {
    JsonObject settings = invocation.settings;
    JsonObject search = GetObject(settings, "search");
    search["provider"] = "folder";
    search["folder"] = *folder;
    settings["search"] = std::move(search);
    DISCERN_ASSIGN(invocation.call.project, engine::Project::Open(".", settings));
    request.erase("in");
  }
  return invocation.RunAndPrintText("search", request);
}

const Registered<Verb> kSearch({
    .name = "search",
    .summary = "Search the web or a folder, and print only the passages that answer",
    .details =
        R"(The web is searched through LangSearch, which needs LANGSEARCH_API_KEY. A folder needs no key.

Examples:
  discern search --in docs "how do I rotate the signing key?"
  discern search --freshness oneWeek --include-domain nodejs.org "latest security release")",
    .options = {{"query", "The question", Takes::kWords, true},
                {"--in", "Search this folder's text, Markdown, HTML and PDF files"},
                {"-n,--count", "Results to consider, 1 to 50", Takes::kInteger},
                {"--freshness", "oneDay, oneWeek, oneMonth, oneYear, a date, or DATE..DATE"},
                {"--include-domain", "Search only this domain", Takes::kList, false,
                 "search.includeDomains"},
                {"--exclude-domain", "Leave out this domain", Takes::kList, false,
                 "search.excludeDomains"},
                {"--deep", "Read the top results in full before trimming", Takes::kNothing},
                {"--budget", "The most characters of passages to print", Takes::kInteger}},
    .run = Search,
});

}  // namespace
}  // namespace discern::cli
