#include "engine/lab/execute.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "engine/lab/steps.h"
#include "engine/services/judge.h"
#include "engine/services/reading.h"
#include "engine/services/screen_stage.h"
#include "engine/services/search.h"
#include "engine/services/secrets.h"
#include "engine/services/sift.h"
#include "pipeline/ask.h"
#include "pipeline/evaluation.h"
#include "pipeline/questions.h"
#include "pipeline/snapshot.h"

namespace discern::engine::lab {
namespace {

using pipeline::Item;
using pipeline::WorkingSet;

// Text is masked as it arrives, since masking it on its way to the store would move its passages.
Status AdoptNewText(const Call& call, WorkingSet& set) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  for (Item& item : set.items) item.document.text = scrubber.Scrub(item.document.text).str();
  pipeline::ForgetRanking(set);
  return {};
}

Status RunSearch(Call& call, const JsonObject& step, WorkingSet& set) {
  if (GetString(step, "mode") != "collect") set = {.query = set.query};
  const std::string question = set.query;
  if (const auto refined = Trim(GetString(step, "query").value_or("")); !refined.empty()) {
    set.query = refined;
  }
  DISCERN_TRY(Search(call, {}, set));
  JsonObject request{{"query", std::exchange(set.query, question)}};
  for (const char* name : {"count", "freshness", "includeDomains", "excludeDomains", "text"}) {
    request[name] = call.config().Section("search").at(name);
  }
  set.stages.back().verbose["request"] = std::move(request);
  return AdoptNewText(call, set);
}

// `sift` carries on with local scores when a hosted judge fails; an experiment must not.
Result<pipeline::HostedReview> Score(Call& call, WorkingSet& set, const SiftPlan& plan) {
  DISCERN_ASSIGN(auto review, ScoreStage(call, set, plan));
  if (review.failure) return std::unexpected(*review.failure);
  return review;
}

Status RunGate(Call& call, const JsonObject& step, WorkingSet& set) {
  std::map<size_t, size_t> places;
  for (const Item& item : set.items) places.emplace(item.index, places.size());
  const size_t dropped_before = set.dropped.size();
  const SiftPlan plan = PlanSift(call, set, {});
  DISCERN_TRY(Score(call, set, plan));
  GateStage(call, set, plan);
  DISCERN_ASSIGN(const auto checks, Checks(call));
  const bool is_local = GetString(call.config().Section("judge"), "provider") == "local";
  for (const judge::Check* check : checks->Of("gate")) {
    if (!is_local || judge::CheckTable::BuiltIn().Find(check->id) != nullptr) continue;
    set.stages.back().note +=
        fmt::format("; {} was not asked, as it needs a hosted judge", check->id);
  }
  if (GetString(step, "mode") != "observe") return {};

  for (; set.dropped.size() > dropped_before; set.dropped.pop_back()) {
    Item& item = set.items.emplace_back(std::move(set.dropped.back()));
    item.evidence["wouldDrop"] = std::exchange(item.reason, "");
  }
  std::ranges::sort(set.items, {}, [&](const Item& item) { return places[item.index]; });
  set.stages.back().note.insert(0, "observed only: ");
  return {};
}

Status RunJev(Call& call, const JsonObject& step, WorkingSet& set) {
  const JsonObject stages = DescribeStages(call.config());
  const auto usual_chars = stages.at("jev").at("fields").at("maxChars").at("default").as_int64();
  pipeline::AskOptions options{
      .over_passages = GetString(step, "over") == "passages",
      .max_chars = static_cast<size_t>(GetInteger(step, "maxChars").value_or(usual_chars)),
      .sort_by = std::string(GetString(step, "sortBy").value_or(""))};
  std::vector<std::string> ids;
  for (const Json& entry : GetArray(step, "questions")) {
    JsonObject wire = entry.get_object();
    const std::string id(*GetString(wire, "id"));
    const bool of_set = GetString(wire, "scope") == "set";
    if (std::ranges::count(ids, id) > 0) {
      return Fail(ErrorCode::kInvalid, "two questions have the id `{}`", id);
    }
    if (GetString(wire, "instructions")->contains("<key>") == of_set) {
      return Fail(ErrorCode::kInvalid, "question `{}` must name its subject as `results{}`", id,
                  of_set ? "" : ".<key>");
    }
    ids.push_back(id);
    wire.erase("id");
    wire.erase("scope");
    wire.emplace("type", "noul");
    DISCERN_ASSIGN(auto question, judge::ParseQuestion(id, wire));
    (of_set ? options.of_set : options.of_each).push_back(std::move(question));
  }
  if (ids.empty()) return Fail(ErrorCode::kInvalid, "jev needs a question; add one or a preset");
  DISCERN_ASSIGN(const auto judge, GeneralJudge(call));
  return pipeline::Ask(set, *judge, options, call.deadline);
}

Status RunFetch(Call& call, const JsonObject& step, WorkingSet& set, JsonArray& texts) {
  const std::vector<std::string> urls = GetStrings(step, "urls");
  WorkingSet chosen;
  std::vector<Item*> origins;
  for (Item& item : set.items) {
    if (!urls.empty() && std::ranges::count(urls, item.document.url) == 0) continue;
    chosen.items.push_back({.document = item.document, .evidence = item.evidence});
    origins.push_back(&item);
  }
  if (!urls.empty() && origins.empty()) {
    return Fail(ErrorCode::kInvalid, "none of `urls` is a result in the working set");
  }
  DISCERN_TRY(ReadInFull(call, chosen));
  for (size_t i = 0; i < origins.size(); ++i) {
    Item& item = *origins[i];
    item.evidence = std::move(chosen.items[i].evidence);
    if (chosen.items[i].document.text != item.document.text) {
      item.evidence.emplace("searchText", pipeline::Intern(texts, item.document.text));
      item.evidence.erase("passageAnswers");
    }
    item.document = std::move(chosen.items[i].document);
  }
  set.stages = std::move(chosen.stages);
  return AdoptNewText(call, set);
}

// The provider whose scores the set holds, or empty.
std::string ScoredBy(const WorkingSet& set) {
  return set.scoring.judge == "lexical" ? "local" : set.scoring.judge;
}

Status RunTrim(Call& call, const JsonObject& step, WorkingSet& set) {
  const SiftPlan plan = PlanSift(call, set, {});
  pipeline::HostedReview review;
  if (GetString(call.config().Section("judge"), "provider") != ScoredBy(set) ||
      step.contains("model")) {
    DISCERN_ASSIGN(review, Score(call, set, plan));
  }
  if (GetString(step, "mode") != "dry-run") {
    set.DropRejected();
    return TrimStage(call, set, plan, review);
  }

  WorkingSet trial = set;
  trial.DropRejected();
  DISCERN_TRY(TrimStage(call, trial, plan, review));
  for (Item& item : set.items) {
    item.reason.clear();
    JsonArray& kept = item.evidence["wouldKeep"].emplace_array();
    const auto tried = std::ranges::find(trial.items, item.index, &Item::index);
    for (size_t i = 0; tried != trial.items.end() && i < item.passages.size(); ++i) {
      if (tried->kept.empty() || tried->kept[i]) kept.emplace_back(i);
    }
  }
  set.stages = std::move(trial.stages);
  return {};
}

Status RunStage(Call& call, const JsonObject& step, WorkingSet& set, JsonArray& texts) {
  const std::string_view stage = *GetString(step, "stage");
  if (stage == "search") return RunSearch(call, step, set);
  if (stage == "gate") return RunGate(call, step, set);
  if (stage == "jev") return RunJev(call, step, set);
  if (stage == "fetch") return RunFetch(call, step, set, texts);
  if (stage == "trim") return RunTrim(call, step, set);
  Dedupe(call, set);
  return {};
}

// A trim that names no judge screens with the one that scored the set, as the agent would.
JsonObject WithLastJudge(JsonObject step, const WorkingSet& set) {
  const std::string judge = ScoredBy(set);
  if (GetString(step, "stage") == "trim" && !judge.empty()) step.emplace("judge", judge);
  return step;
}

JsonObject MetricsOf(const WorkingSet& set, double ms) {
  constexpr size_t kCharsPerToken = 4;
  size_t search_tokens = 0;
  int64_t judge_tokens = 0;
  double cost = 0;
  for (const pipeline::Stage& stage : set.stages) {
    const JsonObject& usage = GetObject(stage.details, "usage");
    cost += GetNumber(usage, "cost").value_or(0);
    if (stage.name == "search") {
      search_tokens += (stage.out.chars - stage.in.chars) / kCharsPerToken;
    } else {
      judge_tokens += GetInteger(usage, "input_tokens").value_or(0);
    }
  }
  const pipeline::Volume volume = set.volume();
  return {{"searchTokens", search_tokens}, {"judgeTokens", judge_tokens}, {"cost", cost},
          {"ms", Rounded(ms, 1)},          {"results", volume.items},     {"chars", volume.chars}};
}

Status RunForQuestion(const Call& call, const JsonArray& steps, const JsonObject& question,
                      WorkingSet& set, double& cost) {
  auto given = pipeline::GivenResults(question);
  if (given) {
    set.Add(std::move(*given));
    DISCERN_TRY(AdoptNewText(call, set));
  }
  JsonArray texts;
  for (const Json& each : steps) {
    // These two were written for the question of one run.
    JsonObject step = each.get_object();
    step.erase("query");
    step.erase("urls");
    if (given && GetString(step, "stage") == "search") continue;
    DISCERN_ASSIGN(const JsonObject metrics, Execute(call, step, set, texts));
    cost += *GetNumber(metrics, "cost");
  }
  if (std::ranges::all_of(set.items, [](const Item& item) { return item.screened.has_value(); })) {
    return {};
  }
  DISCERN_ASSIGN(Call own, CallFor(call, WithLastJudge({{"stage", "trim"}}, set)));
  return ScreenStage(own, set, false);
}

}  // namespace

Result<JsonObject> Execute(const Call& call, const JsonObject& step, WorkingSet& set,
                           JsonArray& texts) {
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(Call own, CallFor(call, WithLastJudge(step, set)));
  set.stages.clear();
  for (Item& item : set.items) {
    item.evidence.erase("wouldDrop");
    item.evidence.erase("wouldKeep");
  }
  DISCERN_TRY(RunStage(own, step, set, texts));
  return MetricsOf(set, stopwatch.ElapsedMs());
}

Result<JsonObject> Evaluate(const Call& call, const JsonArray& steps, const JsonObject& question) {
  DISCERN_TRY(pipeline::CheckQuestion(question));
  WorkingSet set{.query = std::string(*GetString(question, "query"))};
  const Stopwatch stopwatch;
  double cost = 0;
  const Status ran = RunForQuestion(call, steps, question, set, cost);
  DISCERN_TRY(call.deadline.Check("evaluating"));
  const double ms = stopwatch.ElapsedMs();
  // The texts were masked, so an answer that looks like a secret must be too.
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  std::vector<std::string> answers = GetStrings(question, "answers");
  for (std::string& answer : answers) answer = scrubber.Scrub(answer).str();
  JsonObject outcome = ran ? pipeline::Outcome(set, answers)
                           : JsonObject{{"fate", "failed"}, {"reason", ran.error().message}};
  outcome["id"] = GetString(question, "id").value_or("");
  outcome["query"] = set.query;
  outcome["answers"] = ToJsonArray(answers);
  outcome["ms"] = Rounded(ms, 1);
  outcome["cost"] = cost;
  return outcome;
}

}  // namespace discern::engine::lab
