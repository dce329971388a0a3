#include "route/effort.h"

namespace discern::route {
namespace {

void Weigh(const Settings& settings, const Assessment& assessment, Effort& effort) {
  if (assessment.confidence >= GetNumber(settings.effort(), "minConfidence").value_or(0) &&
      assessment.confidence > 0) {
    effort.level = assessment.level;
    effort.source = Source::kJudge;
    effort.reason = fmt::format("the {} judge rates {} {} (confidence {:.2f})", assessment.judge,
                                assessment.follows_up ? "the work referred to" : "the task",
                                NameOf(effort.level), assessment.confidence);
  } else {
    effort.reason =
        fmt::format("the {} judge is unsure (confidence {:.2f}), so the default applies",
                    assessment.judge, assessment.confidence);
  }
  effort.high_stakes =
      assessment.stakes >=
      GetNumber(settings.effort(), "stakesThreshold").value_or(assessment.stakes_bar);
  if (!effort.high_stakes) return;
  // A one-line change to production is still no job for the lowest levels.
  effort.level = std::max(LevelAt(Rank(effort.level) + 1), Level::kMedium);
  effort.reason += fmt::format("; raised for high stakes ({:.2f})", assessment.stakes);
}

}  // namespace

std::string_view NameOf(Source source) {
  constexpr std::array<std::string_view, 5> kNames = {"pinned", "keyword", "judge", "default",
                                                      "failed"};
  return kNames[static_cast<size_t>(source)];
}

Effort DecideEffort(const Settings& settings, const Profile& profile, const Task& task,
                    std::optional<Level> pinned, Inquiry inquiry, const Assessor& assess) {
  Effort effort{.level = settings.default_level()};
  if (pinned) {
    effort = {*pinned, Source::kPinned, "you pinned this effort"};
  } else if (HasKeyword(task.prompt, GetStrings(settings.effort(), "maxKeywords"))) {
    effort = {Level::kMax, Source::kKeyword, "the prompt has a keyword for the most effort"};
  }
  inquiry.effort = effort.source == Source::kDefault;
  if (task.prompt.empty()) {
    if (inquiry.effort) effort.reason = "there is no prompt to judge, so the default applies";
  } else if (inquiry.effort || (pinned && inquiry.candidates.size() > 1)) {
    Result<Assessment> assessment = assess(inquiry);
    if (assessment) {
      if (inquiry.effort) Weigh(settings, *assessment, effort);
      effort.assessment = *std::move(assessment);
    } else if (inquiry.effort) {
      effort.source = Source::kFailed;
      effort.reason = "the judge gave no answer: " + assessment.error().message;
    }
  }
  if (const Level allowed = profile.band.Clamp(effort.level); !pinned && allowed != effort.level) {
    effort.reason += fmt::format("; {} to {} by the settings",
                                 allowed < effort.level ? "capped" : "raised", NameOf(allowed));
    effort.level = allowed;
  }
  return effort;
}

JsonObject ToWire(const Effort& effort) {
  JsonObject wire{{"level", NameOf(effort.level)},
                  {"difficulty", std::min(1.0, Rank(effort.level) / (kJudgedLevels - 1.0))},
                  {"source", NameOf(effort.source)},
                  {"reason", effort.reason},
                  {"highStakes", effort.high_stakes}};
  if (effort.assessment) {
    wire["difficulty"] = Rounded(effort.assessment->difficulty);
    wire["confidence"] = Rounded(effort.assessment->confidence);
    wire["stakes"] = Rounded(effort.assessment->stakes);
    wire["judge"] = effort.assessment->judge;
  }
  return wire;
}

}  // namespace discern::route
