#include "engine/services/screen.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "base/hash.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/services/models.h"
#include "engine/services/screen_findings.h"
#include "engine/services/screen_hosted.h"
#include "screen/exemptions.h"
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

// Runs the embedded cascade on the texts that it has not met lately. Returns why the encoder was
// missed, if it was.
std::string ScreenLocally(Call& call, std::span<const std::string_view> texts,
                          std::string_view task, std::vector<screen::Report>& reports) {
  const auto recent =
      call.project->services.Get<RecentReports>(std::make_shared<RecentReports>).value();
  const std::string task_hash = Sha256(task);
  std::vector<std::string> keys;
  std::vector<std::string_view> unseen;
  for (const std::string_view text : texts) {
    keys.push_back(Sha256(text) + task_hash);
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
      const auto loaded = GetModel<screen::IntentEncoder>(call, screen::IntentEncoder::kBaseModel);
      deadline = call.deadline.Within(left);
      encoder = loaded.value_or(nullptr);
      if (!loaded) degraded = "the first stage decided alone: " + loaded.error().message;
    }
    if (!encoder) return Fail(ErrorCode::kUnavailable, "{}", degraded);
    return encoder->Read(doubts, call.deadline);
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
    JsonObject described{{"id", FindingId(finding.range.Of(text))},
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

void AuditRemovals(const Call& call, const ScreenInput& input, const Screened& result) {
  constexpr size_t kMostEntries = 10;
  if (result.handling != screen::Handling::kRedact || call.via == kCli) return;
  size_t entries = 0;
  for (size_t i = 0; i < result.findings.size() && entries < kMostEntries; ++i) {
    const screen::Finding& finding = result.report.findings[i];
    if (finding.verdict != screen::Verdict::kUnsafe) continue;
    ++entries;
    JsonObject detail = result.findings[i].as_object();
    const Json id = detail.at("id");
    detail["release"] = id;
    // Read back from the store, where it was masked whole: half a key would go unrecognised.
    if (const auto kept = ReadFinding(call, id.as_string())) {
      detail["excerpt"] = OneLine(GetString(*kept, "text").value_or(""), 500);
    }
    Audit(call, {.kind = "screen",
                 .severity = Severity::kError,
                 .subject = std::string(input.source),
                 .decision = "unsafe",
                 .reason = fmt::format("removed a passage that {}", screen::Explain(finding.rule)),
                 .detail = std::move(detail)});
  }
}

// Turns the judges' findings into the text to hand on.
void Finish(Call& call, const ScreenInput& input, Screened& result) {
  const JsonObject& settings = call.config().Section("screen");
  if (const Status kept = RecordFindings(call, input.text, input.source, result.report); !kept) {
    result.degraded = "findings cannot be shown or released: " + kept.error().message;
  }
  if (GetString(settings, "mode") == "annotate") result.handling = screen::Handling::kAnnotate;
  if (input.named_by_user) {
    result.handling = screen::Handling::kNoticeOnly;
    result.notice = screen::Notice(result.report);
  }
  if (result.secret && result.secret >= GetNumber(settings, "secretThreshold")) {
    result.notice += result.notice.empty() ? "" : " ";
    result.notice += "[notice: this text may hold a usable credential. Do not repeat or use it.]";
  }
  result.complete = result.report.screened == input.text.size();
  result.findings = Describe(input.text, result.report);
  result.text = screen::Apply(input.text, result.report, result.handling);
  AuditRemovals(call, input, result);
}

}  // namespace

Result<std::vector<Screened>> ScreenTexts(Call& call, std::span<const ScreenInput> inputs,
                                          std::string_view task) {
  const JsonObject& settings = call.config().Section("screen");
  const std::vector<std::string> exempt = GetStrings(settings, "exempt");
  std::vector<std::string_view> texts;
  for (const ScreenInput& input : inputs) {
    const bool wanted = input.on_request || call.config().Enabled("screen");
    const bool skipped = !wanted || screen::IsExempt(input.source, exempt);
    texts.push_back(skipped ? "" : input.text);
  }
  std::vector<screen::Report> reports;
  const std::string degraded = ScreenLocally(call, texts, task, reports);
  std::vector<Screened> results(inputs.size());
  std::vector<ScreenInput> reached(inputs.begin(), inputs.end());
  for (size_t i = 0; i < inputs.size(); ++i) {
    Screened& result = results[i];
    result.report = std::move(reports[i]);
    reached[i].text = texts[i].substr(0, result.report.screened);
    result.skipped = texts[i].size() != inputs[i].text.size();
    if (result.skipped) result.report.screened = inputs[i].text.size();
    if (result.report.doubts > 0) result.degraded = degraded;
    result.junk = screen::JunkScore(texts[i]);
  }
  AddHostedOpinions(call, reached, task, results);
  if (call.deadline.Cancelled()) DISCERN_TRY(call.deadline.Check("screening"));
  for (size_t i = 0; i < inputs.size(); ++i) Finish(call, inputs[i], results[i]);
  return results;
}

Result<Screened> ScreenText(Call& call, const ScreenInput& input, std::string_view task) {
  DISCERN_ASSIGN(std::vector<Screened> results, ScreenTexts(call, {&input, 1}, task));
  return std::move(results.front());
}

}  // namespace discern::engine
