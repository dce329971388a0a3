#pragma once

#include <span>
#include <string>

#include "base/json.h"

// Views across recorded runs, whose format is in docs/lab.md.
namespace discern::pipeline {

// {searchTokens, judgeTokens, cost, ms} over all steps, and the final {results, chars}.
JsonObject TotalsOf(const JsonObject& run);

// The first run is the baseline. {runs: [{id, name, query, totals, deltas, overlap: {shared,
// unique, missing, jaccard}}], urls: [{url, title, cells: [{rank, answers} or null for each run]}]}
JsonObject CompareRuns(std::span<const JsonObject> runs);

// A row for each result of each run's final set, with a column for each check and question.
std::string RunsAsCsv(std::span<const JsonObject> runs);

}  // namespace discern::pipeline
