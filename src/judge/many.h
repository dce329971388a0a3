#pragma once

#include <functional>
#include <span>
#include <vector>

#include "judge/judge.h"

namespace discern::judge {

struct ManyOptions {
  size_t concurrency = 8;
  std::function<void(size_t done)> progress;  // called from any thread, one at a time
};

// Asks one question of each of `count` states, a request apiece, and gives the outcomes in order.
// A failure is that item's alone, but once the judge has failed sixteen times in a row the rest are
// not sent.
std::vector<Result<Judgment>> AskOfEach(Judge& judge, size_t count,
                                        const std::function<Result<Json>(size_t)>& state_of,
                                        const Question& question, const ManyOptions& options,
                                        const Deadline& deadline);

// Sums up the items that were judged. Always {judged, low_confidence_indexes}, and for
//   noul    {mean, yes, no}
//   choice  {counts, top}
//   score   {mean, min, max, counts}, counted by nearest level
JsonObject Aggregate(const Question& question, std::span<const Result<Judgment>> outcomes);

}  // namespace discern::judge
