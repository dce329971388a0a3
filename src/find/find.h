#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/files.h"
#include "base/result.h"
#include "find/excerpt.h"
#include "find/meaning.h"
#include "find/shortlist.h"
#include "judge/checks.h"
#include "judge/judge.h"
#include "secrets/scrubber.h"

namespace discern::find {

struct Request {
  std::string query;
  Path root;
  size_t limit = 10;
  Path cache;  // where indexes are kept
  index::WalkOptions walk;
};

// What can reorder the leaders. Each is optional, and a failure leaves the order as it was.
struct Rerankers {
  // Called only when the lexical ranking leaves the best file in doubt.
  std::function<Result<std::shared_ptr<const Meanings>>()> meanings;
  // Asked `check` about each leader's best chunk, in one request.
  std::shared_ptr<judge::Judge> judge;
  const judge::Check* check = nullptr;
};

// A file, by its best chunk.
struct Hit {
  std::string path;  // from the root
  size_t start = 1;  // lines, from 1 and inclusive
  size_t end = 1;
  double score = 0;  // from 0 to 1; it orders hits, and is no probability
  std::vector<QuotedLine> lines;
};

struct Report {
  struct Stage {
    std::string_view name;
    double ms = 0;
    std::string problem;  // why it changed nothing, if it failed
  };

  std::vector<Hit> hits;  // best first
  Coverage coverage;
  std::vector<Stage> stages;
  std::vector<std::pair<std::string, Signals>> ranking;  // every file that was examined, by path
};

// Finds the files that answer a question, define a name or are the subject of a bug report, as they
// are on disk now. Safe to call from several threads and processes.
Result<Report> Find(const Request& request, const secrets::Scrubber& scrubber,
                    const Rerankers& rerankers, const Deadline& deadline);

}  // namespace discern::find
