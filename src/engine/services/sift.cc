#include "engine/services/sift.h"

#include <algorithm>
#include <mutex>

#include "base/strings.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/services/judge.h"
#include "engine/services/models.h"
#include "engine/services/screen_stage.h"
#include "engine/services/secrets.h"
#include "engine/services/sift_reply.h"
#include "model/cross_encoder.h"
#include "pipeline/dedupe.h"
#include "pipeline/gate.h"
#include "pipeline/recency.h"
#include "pipeline/trace.h"
#include "pipeline/trim.h"

namespace discern::engine {
namespace {

using pipeline::WorkingSet;

// In code points. Cutting less than this would save too little to be worth a risk.
constexpr size_t kShortInput = 2'000;

Status RankLocally(Call& call, WorkingSet& set) {
  DISCERN_ASSIGN(const auto checks, Checks(call));
  const auto skim = GetModel<model::CrossEncoder>(call, "ms-marco-TinyBERT-L2-v2");
  const auto close = skim ? GetModel<model::CrossEncoder>(call, "ms-marco-MiniLM-L6-v2") : skim;
  if (close) return pipeline::Rank(set, {skim->get(), close->get()}, "", *checks, call.deadline);
  if (close.error().code != ErrorCode::kUnavailable) return std::unexpected(close.error());
  return pipeline::Rank(set, {}, close.error().message, *checks, call.deadline);
}

// Lets the user's hosted judge, if there is one, score the best of what was ranked locally.
Result<pipeline::HostedReview> ConsultJudge(Call& call, WorkingSet& set,
                                            pipeline::HostedOptions options, bool named_by_user) {
  DISCERN_ASSIGN(const auto judge, HostedJudge(call));
  if (!judge) return {};
  DISCERN_ASSIGN(const auto checks, Checks(call));
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  // The screen asks its own question, so a user's wording or bound can only apply at the gate.
  const bool is_users_check = !checks->Find("injection")->built_in ||
                              call.config().Section("gate").contains("maxInjection");
  options.screen_follows = named_by_user || (call.config().Enabled("screen") && !is_users_check);
  auto review = pipeline::JudgeHosted(set, *judge, *checks, scrubber, options, call.deadline);
  if (call.deadline.Cancelled()) DISCERN_TRY(call.deadline.Check("ranking"));
  if (review.failure && !IsFromHost(call))
    call.notify("ranked locally: " + review.failure->message);
  return review;
}

// Screening's markers take room, so it may be necessary to choose again with less.
Status TrimAndScreen(Call& call, WorkingSet& set, pipeline::TrimOptions trim, bool named_by_user,
                     const pipeline::HostedReview& review) {
  const std::optional<size_t> budget = trim.budget;
  const size_t earlier_stages = set.stages.size();
  for (size_t attempt = 1;; attempt *= 2) {
    pipeline::Trim(set, trim);
    DISCERN_TRY(ScreenStage(call, set, named_by_user, review));
    const size_t size = set.volume().chars;
    if (!budget || size <= *budget) break;
    *trim.budget -= std::min(*trim.budget, attempt * (size - *budget));
    set.stages.resize(earlier_stages);
  }
  pipeline::DropEmptied(set);
  return {};
}

Status RunStages(Call& call, WorkingSet& set, const SiftOptions& options) {
  const SiftPlan plan = PlanSift(call, set, options);
  if (call.config().Enabled("dedupe") && set.items.size() > 1) Dedupe(call, set);
  if (set.items.empty()) return ScreenStage(call, set, options.named_by_user);
  pipeline::HostedReview review;
  if (plan.gating) {
    DISCERN_ASSIGN(review, ScoreStage(call, set, plan));
    GateStage(call, set, plan);
  } else if (plan.found > plan.budget.value_or(plan.found)) {
    DISCERN_TRY(RankLocally(call, set));
  }
  return TrimStage(call, set, plan, review);
}

}  // namespace

SiftPlan PlanSift(const Call& call, const WorkingSet& set, const SiftOptions& options) {
  const JsonObject& gate = call.config().Section("gate");
  SiftPlan plan{.budget = options.budget,
                .found = set.volume().chars,
                .gating = call.config().Enabled("gate"),
                .named_by_user = options.named_by_user,
                .any_age = options.any_age};
  for (const pipeline::Item& item : set.dropped) plan.found += CountCodePoints(item.document.text);
  if (!plan.budget && plan.gating) plan.budget = GetInteger(gate, "budget");
  plan.is_short = plan.found <= kShortInput && plan.found <= plan.budget.value_or(plan.found);
  plan.trimming = plan.gating && !plan.is_short && GetBool(gate, "trimPassages") != false;
  return plan;
}

Result<pipeline::HostedReview> ScoreStage(Call& call, WorkingSet& set, const SiftPlan& plan) {
  DISCERN_TRY(RankLocally(call, set));
  pipeline::HostedOptions hosted{.shortlist = {.budget = plan.budget, .everything = plan.is_short},
                                 .judge_passages = plan.trimming};
  if (plan.is_short) hosted.shortlist.results = set.items.size();
  hosted.shortlist.results =
      GetInteger(call.config().Section("gate"), "maxResults").value_or(hosted.shortlist.results);
  return ConsultJudge(call, set, hosted, plan.named_by_user);
}

// A short input passes whole, unless the user has set bounds of their own.
void GateStage(const Call& call, WorkingSet& set, const SiftPlan& plan) {
  const JsonObject& gate = call.config().Section("gate");
  pipeline::GateOptions options;
  if (plan.is_short) options = {.max_results = set.items.size(), .min_relevance = 0};
  options.max_results = GetInteger(gate, "maxResults").value_or(options.max_results);
  if (const auto least = GetNumber(gate, "minRelevance")) options.min_relevance = least;
  options.fallback_results = *GetInteger(gate, "fallbackResults");
  if (const auto days = GetInteger(gate, "maxAgeDays"); days && !plan.any_age) {
    pipeline::RejectStale(set, *days, options.min_relevance.value_or(set.scoring.min_relevance),
                          options.fallback_results);
  }
  pipeline::Gate(set, options);
}

Status TrimStage(Call& call, WorkingSet& set, const SiftPlan& plan,
                 const pipeline::HostedReview& review) {
  if (!plan.trimming && set.volume().chars <= plan.budget.value_or(plan.found)) {
    const size_t earlier_stages = set.stages.size();
    DISCERN_TRY(ScreenStage(call, set, plan.named_by_user, review));
    if (!plan.budget || set.volume().chars <= *plan.budget) return {};
    set.stages.resize(earlier_stages);
    if (set.scoring.judge.empty()) DISCERN_TRY(RankLocally(call, set));
  }
  const auto threshold =
      plan.trimming ? GetNumber(call.config().Section("gate"), "trimPassages") : 0;
  return TrimAndScreen(call, set, {plan.budget, threshold}, plan.named_by_user, review);
}

Result<JsonObject> Sift(Call& call, WorkingSet set, const SiftOptions& options) {
  if (Trim(set.query).empty()) return Fail(ErrorCode::kInvalid, "`query` must not be empty");
  DISCERN_TRY(RunStages(call, set, options));
  JsonObject reply = SiftReply(call, set);
  DISCERN_ASSIGN(reply["trace"], RecordTrace(call, set));
  return reply;
}

void Dedupe(const Call& call, WorkingSet& set) {
  pipeline::Dedupe(set, {*GetNumber(call.config().Section("dedupe"), "minContainment")});
}

Result<JsonObject> RecordTrace(Call& call, const WorkingSet& set) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  const JsonObject& debug = call.config().Section("debug");
  if (const auto file = GetString(debug, "file"); file && call.config().Enabled("debug")) {
    const auto detail = GetBool(debug, "verbose") == true ? pipeline::TraceDetail::kVerbose
                                                          : pipeline::TraceDetail::kScores;
    const Status written =
        AppendToFile(call.project->root / ExpandHome(*file),
                     scrubber.ScrubJson(pipeline::TraceOf(set, detail)).str() + '\n');
    static std::once_flag warned;
    if (!written) std::call_once(warned, call.notify, "debug.file: " + written.error().message);
  }
  Json trace = pipeline::TraceOf(set, pipeline::TraceDetail::kScores);
  scrubber.MaskJson(trace);
  return std::move(trace.get_object());
}

}  // namespace discern::engine
