#pragma once

#include <optional>

#include "engine/call.h"
#include "pipeline/hosted_gate.h"
#include "pipeline/working_set.h"

namespace discern::engine {

struct SiftOptions {
  std::optional<size_t> budget;  // unset: `gate.budget`, if that is set
  bool named_by_user = false;    // the user typed the source, so screening removes nothing
  bool any_age = false;          // a page that was asked for by its address is never stale
};

// Runs the stages that are switched on (dedupe, rank, gate, trim, screen) and gives the reply of
// `sift`. Stages already in `set`, such as the search, open its trace.
Result<JsonObject> Sift(Call& call, pipeline::WorkingSet set, const SiftOptions& options);

// What the settings call for on one input. The functions below are the parts of Sift, which the
// lab runs one at a time.
struct SiftPlan {
  std::optional<size_t> budget;
  size_t found = 0;  // code points, of dropped results too
  bool is_short = false;
  bool gating = false;
  bool trimming = false;
  bool named_by_user = false;
  bool any_age = false;
};
SiftPlan PlanSift(const Call& call, const pipeline::WorkingSet& set, const SiftOptions& options);
// Ranks with the embedded judge, then with the hosted one if the user has chosen one.
Result<pipeline::HostedReview> ScoreStage(Call& call, pipeline::WorkingSet& set,
                                          const SiftPlan& plan);
// Drops from a scored set what is stale, off topic or past the cap.
void GateStage(const Call& call, pipeline::WorkingSet& set, const SiftPlan& plan);
// Trims a ranked set as far as the plan says, and screens what is left.
Status TrimStage(Call& call, pipeline::WorkingSet& set, const SiftPlan& plan,
                 const pipeline::HostedReview& review);

// The dedupe stage as the settings have it, whether or not it is switched on.
void Dedupe(const Call& call, pipeline::WorkingSet& set);

// The set's trace, scrubbed. Also appends it to `debug.file`, if that is set.
Result<JsonObject> RecordTrace(Call& call, const pipeline::WorkingSet& set);

}  // namespace discern::engine
