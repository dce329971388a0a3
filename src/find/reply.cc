#include "find/reply.h"

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::find {
namespace {

constexpr size_t kMaxPathCodePoints = 4096;

std::string Summary(const Report& report) {
  const Coverage& coverage = report.coverage;
  std::string summary = fmt::format("Searched {}; left out: {}. ", Plural(coverage.files, "file"),
                                    coverage.skipped.Describe());
  if (report.hits.empty()) return summary + "No file holds any word of the query.";
  if (report.hits.size() < coverage.matching) {
    return summary + fmt::format("This is a partial list: the best {} of {} files that match.",
                                 report.hits.size(), coverage.matching);
  }
  return summary + "Every file that matches is listed, with its best lines only.";
}

std::string ToText(const Report& report, std::string_view prefix) {
  std::string text = Summary(report) + '\n';
  for (const Hit& hit : report.hits) {
    text += fmt::format("\n{}:{}-{} (score {:.2f})\n",
                        OneLine(std::string(prefix) + hit.path, kMaxPathCodePoints), hit.start,
                        hit.end, hit.score);
    for (const QuotedLine& line : hit.lines) {
      text += fmt::format("  {}: {}\n", line.number, WithoutControls(Trim(line.text)));
    }
  }
  return text;
}

JsonObject ToWire(const Hit& hit) {
  JsonArray lines;
  std::vector<std::string> excerpt;
  for (const QuotedLine& line : hit.lines) {
    lines.push_back(JsonObject{{"line", line.number}, {"text", line.text}});
    if (line.number >= hit.start && line.number <= hit.end) excerpt.push_back(line.text);
  }
  return {{"path", hit.path},
          {"start", hit.start},
          {"end", hit.end},
          {"score", Rounded(hit.score)},
          {"excerpt", Join(excerpt, "\n")},
          {"lines", std::move(lines)}};
}

JsonObject Trace(const Report& report) {
  JsonObject stages;
  for (const Report::Stage& stage : report.stages) {
    JsonObject entry = {{"ms", Rounded(stage.ms, 1)}};
    if (!stage.problem.empty()) entry["failed"] = stage.problem;
    stages[stage.name] = std::move(entry);
  }
  JsonObject ranking;
  for (const auto& [path, signals] : report.ranking) {
    JsonObject entry = {{"total", Rounded(signals.Score())}};
    for (size_t i = 0; i < static_cast<size_t>(Signal::kCount); ++i) {
      const auto signal = static_cast<Signal>(i);
      if (signals[signal] != 0) entry[SignalName(signal)] = Rounded(signals[signal]);
    }
    ranking[path] = std::move(entry);
  }
  return {{"stages", std::move(stages)}, {"ranking", std::move(ranking)}};
}

}  // namespace

JsonObject ToReply(const Report& report, std::string_view prefix) {
  JsonArray hits;
  for (const Hit& hit : report.hits) hits.push_back(ToWire(hit));
  JsonObject skipped;
  for (const auto& [reason, count] : report.coverage.skipped.List()) {
    skipped[index::SkipName(reason)] = count;
  }
  return {{"hits", std::move(hits)},
          {"coverage", JsonObject{{"files", report.coverage.files},
                                  {"matching", report.coverage.matching},
                                  {"read", report.coverage.read},
                                  {"skipped", std::move(skipped)},
                                  {"summary", Summary(report)}}},
          {"text", ToText(report, prefix)},
          {"trace", Trace(report)}};
}

}  // namespace discern::find
