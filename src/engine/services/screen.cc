#include "engine/services/screen.h"

#include <fnmatch.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "base/hash.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/services/models.h"
#include "screen/intent_encoder.h"

namespace discern::engine {
namespace {

// Reports on recent texts, since hosts show the same tool result again and again.
class RecentReports {
 public:
  std::optional<screen::Report> Find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = reports_.find(key);
    return found == reports_.end() ? std::nullopt : std::optional(found->second);
  }

  void Keep(const std::string& key, const screen::Report& report) {
    constexpr size_t kMostItems = 20'000;
    const std::lock_guard lock(mutex_);
    items_ += 1 + report.findings.size();
    if (items_ > kMostItems) {
      reports_.clear();
      items_ = 0;
      return;
    }
    reports_[key] = report;
  }

 private:
  std::mutex mutex_;  // guards both
  std::unordered_map<std::string, screen::Report> reports_;
  size_t items_ = 0;
};

bool IsExempt(const JsonObject& settings, std::string_view source) {
  return !source.empty() &&
         std::ranges::any_of(GetStrings(settings, "exempt"), [&](const std::string& glob) {
           return fnmatch(glob.c_str(), std::string(source).c_str(), 0) == 0;
         });
}

// Runs the embedded cascade on the texts that it has not met lately. Returns why the encoder was
// missed, if it was.
std::string ScreenLocally(Call& call, std::span<const std::string_view> texts,
                          std::string_view task, std::vector<screen::Report>& reports) {
  const auto recent =
      call.project->services.Get<RecentReports>(std::make_shared<RecentReports>).value();
  std::vector<std::string> keys;
  std::vector<std::string_view> unseen;
  for (const std::string_view text : texts) {
    keys.push_back(Sha256(text) + Sha256(task));
    std::optional<screen::Report> known = recent->Find(keys.back());
    unseen.push_back(known ? "" : text);
    reports.push_back(std::move(known).value_or(screen::Report()));
  }

  const JsonObject& settings = call.config().Section("screen");
  const Milliseconds limit(GetInteger(settings, "timeoutMs").value_or(0));
  // Waiting for the model to download is not time spent screening.
  Deadline deadline = call.deadline.Within(limit);
  std::shared_ptr<const screen::IntentEncoder> encoder;
  std::string degraded;
  const auto read =
      [&](std::span<const std::string_view> doubts) -> Result<std::vector<screen::Intents>> {
    if (!encoder && degraded.empty()) {
      const Milliseconds left = deadline.Remaining();
      auto loaded = GetModel<screen::IntentEncoder>(call, screen::IntentEncoder::kBaseModel);
      deadline = call.deadline.Within(left);
      if (loaded) encoder = *std::move(loaded);
      if (!encoder) degraded = "the first stage decided alone: " + loaded.error().message;
    }
    if (!encoder) return Fail(ErrorCode::kUnavailable, "{}", degraded);
    return encoder->Read(doubts, deadline);
  };
  const screen::Options options{.task = task,
                                .second_stage = read,
                                .doubt_everything = GetBool(settings, "cascade") == false};
  std::vector<screen::Report> fresh = screen::Screen(unseen, options, deadline);
  for (size_t i = 0; i < texts.size(); ++i) {
    if (unseen[i].empty()) continue;
    reports[i] = std::move(fresh[i]);
    if (degraded.empty() && reports[i].screened == texts[i].size())
      recent->Keep(keys[i], reports[i]);
  }
  return degraded;
}

std::string IdOf(std::string_view passage) { return ToHex(Sha256(passage)).substr(0, 20); }

JsonArray Describe(std::string_view text, const screen::Report& report) {
  JsonArray findings;
  size_t position = 0;
  size_t code_points = 0;
  int64_t line = 1;
  const auto advance = [&](size_t to) {
    const std::string_view passed = text.substr(position, to - position);
    position = to;
    line += std::ranges::count(passed, '\n');
    return code_points += CountCodePoints(passed);
  };
  for (const screen::Finding& finding : report.findings) {
    const size_t start = advance(finding.range.begin);
    JsonObject described{{"id", IdOf(finding.range.Of(text))},
                         {"verdict", screen::VerdictName(finding.verdict)},
                         {"rule", finding.rule},
                         {"reason", screen::Explain(finding.rule)},
                         {"score", Rounded(finding.score)},
                         {"judge", finding.judge},
                         {"line", line},
                         {"start", start}};
    described["end"] = advance(finding.range.end);
    findings.emplace_back(std::move(described));
  }
  return findings;
}

}  // namespace

Result<std::vector<Screened>> ScreenTexts(Call& call, std::span<const ScreenInput> inputs,
                                          std::string_view task) {
  const JsonObject& settings = call.config().Section("screen");
  std::vector<std::string_view> texts;
  for (const ScreenInput& input : inputs) {
    const bool skipped = !call.config().Enabled("screen") || IsExempt(settings, input.source);
    texts.push_back(skipped ? "" : input.text);
  }
  std::vector<screen::Report> reports;
  const std::string degraded = ScreenLocally(call, texts, task, reports);
  if (call.deadline.Cancelled()) DISCERN_TRY(call.deadline.Check("screening"));

  std::vector<Screened> results(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ScreenInput& input = inputs[i];
    Screened& result = results[i];
    result.report = std::move(reports[i]);
    if (texts[i].empty()) result.report.screened = input.text.size();
    if (result.report.doubts > 0) result.degraded = degraded;
    result.junk = screen::JunkScore(texts[i]);
    if (GetString(settings, "mode") == "annotate") result.handling = screen::Handling::kAnnotate;
    if (input.named_by_user) {
      result.handling = screen::Handling::kNoticeOnly;
      result.notice = screen::Notice(result.report);
    }
    result.complete = result.report.screened == input.text.size();
    result.findings = Describe(input.text, result.report);
    result.text = screen::Apply(input.text, result.report, result.handling);
  }
  return results;
}

Result<Screened> ScreenText(Call& call, const ScreenInput& input, std::string_view task) {
  DISCERN_ASSIGN(std::vector<Screened> results, ScreenTexts(call, {&input, 1}, task));
  return std::move(results.front());
}

}  // namespace discern::engine
