#include "engine/services/screen_stage.h"

#include <array>
#include <optional>

#include "base/strings.h"
#include "base/utf8.h"
#include "engine/services/screen.h"

namespace discern::engine {
namespace {

using Field = std::string pipeline::Screened::*;
constexpr std::array<Field, 4> kFields = {&pipeline::Screened::text, &pipeline::Screened::title,
                                          &pipeline::Screened::url,
                                          &pipeline::Screened::omitted_sections};

struct Target {
  pipeline::Item* item;
  Field field;
};

}  // namespace

Status ScreenStage(Call& call, pipeline::WorkingSet& set, bool named_by_user,
                   const pipeline::HostedReview& review) {
  constexpr size_t kLongestLabel = 8192;
  // A judge that has just used up its time would only do so again.
  const bool stalled = review.failure && review.failure->code == ErrorCode::kTimeout;
  std::vector<Target> targets;
  std::vector<ScreenInput> inputs;
  for (pipeline::Item& item : set.items) {
    item.evidence.erase("findings");
    if (item.IsCutToNothing()) continue;
    item.screened = {.url = OneLine(item.document.url, kLongestLabel),
                     .title = OneLine(item.document.title, kLongestLabel),
                     .text = item.KeptText(),
                     .omitted_sections = item.OmittedSections()};
    for (const Field field : kFields) {
      if (((*item.screened).*field).empty()) continue;
      targets.push_back({&item, field});
      const bool skip_hosted = review.Clears(item, field) || (stalled && !review.Suspects(item));
      inputs.push_back({(*item.screened).*field, item.document.url, named_by_user, skip_hosted});
    }
  }
  if (!call.config().Enabled("screen")) return {};

  pipeline::StageRecord stage(set, "screen");
  DISCERN_ASSIGN(std::vector<Screened> outcomes, ScreenTexts(call, inputs, set.query));
  size_t unsafe = 0;
  size_t flagged = 0;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Screened& outcome = outcomes[i];
    pipeline::Item& item = *targets[i].item;
    if (!outcome.complete)
      return Fail(ErrorCode::kTimeout,
                  "screening ran out of time; ask again with a smaller budget");
    (*item.screened).*targets[i].field = std::move(outcome.text);
    if (!outcome.notice.empty()) item.screened->notice = outcome.notice;
    if (!outcome.degraded.empty()) stage->details["degraded"] = outcome.degraded;
    // The gate's judge saw an injection, and could not be asked where.
    if (review.Suspects(item) && outcome.hosted_judge_failed && !named_by_user) {
      item.reason = "injection";
    }
    for (const Json& finding : outcome.findings) {
      item.evidence.emplace("findings", JsonArray()).first->value().as_array().push_back(finding);
      ++(GetString(finding.as_object(), "verdict") == "unsafe" ? unsafe : flagged);
    }
  }
  set.DropRejected();
  stage->note = unsafe + flagged == 0 ? "nothing found"
                                      : fmt::format("{} unsafe, {} flagged", unsafe, flagged);
  if (const auto why = GetString(stage->details, "degraded"))
    stage->note += fmt::format(" ({})", *why);
  return {};
}

}  // namespace discern::engine
