#include "engine/services/screen_hosted.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/services/judge.h"
#include "engine/services/secrets.h"
#include "screen/hosted.h"

namespace discern::engine {
namespace {

constexpr size_t kConcurrentSources = 8;
constexpr Milliseconds kLongestWait{30'000};

// The inputs of one source, joined.
struct SourceText {
  std::string_view name;
  std::string text;
  std::vector<std::pair<size_t, screen::Range>> parts;  // Each input's index and place.
};

std::vector<SourceText> GroupBySource(std::span<const ScreenInput> inputs) {
  std::vector<SourceText> sources;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ScreenInput& input = inputs[i];
    if (input.text.empty() || input.skip_hosted) continue;
    if (sources.empty() || input.source.empty() || sources.back().name != input.source) {
      sources.push_back({.name = input.source});
    }
    std::string& text = sources.back().text;
    if (!text.empty()) text += "\n\n";
    sources.back().parts.emplace_back(i,
                                      screen::Range{text.size(), text.size() + input.text.size()});
    text += input.text;
  }
  return sources;
}

// Masks in place, so that ranges stay true and no cut can leave half a secret unrecognised.
void BlankOutSecrets(const secrets::Scrubber& scrubber, std::string& text) {
  for (const secrets::Finding& secret : scrubber.WithRepeats(text, scrubber.Detect(text))) {
    text.replace(secret.begin, secret.end - secret.begin, secret.end - secret.begin, '*');
  }
}

void Distribute(const screen::HostedOpinion& opinion, const SourceText& source,
                std::span<Screened> results) {
  for (const auto& [index, place] : source.parts) {
    Screened& result = results[index];
    std::vector<screen::Finding> own;
    for (screen::Finding finding : opinion.findings) {
      if (finding.range.end <= place.begin || finding.range.begin >= place.end) continue;
      finding.range = {std::max(finding.range.begin, place.begin) - place.begin,
                       std::min(finding.range.end, place.end) - place.begin};
      own.push_back(std::move(finding));
    }
    result.report.Add(std::move(own));
    result.junk = std::max(result.junk, opinion.junk);
    if (opinion.failure) {
      result.degraded = "the hosted judge did not read all of it: " + opinion.failure->message;
      result.hosted_judge_failed = true;
    }
    if (!opinion.failure || opinion.secret > 0) result.secret = opinion.secret;
  }
}

Status AskAboutEachSource(const Call& call, std::span<const ScreenInput> inputs,
                          std::string_view task, std::span<Screened> results) {
  DISCERN_ASSIGN(const auto judge, HostedJudge(call));
  if (!judge) return {};
  DISCERN_ASSIGN(const auto checks, Checks(call));
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  const Deadline deadline = call.deadline.Within(kLongestWait);
  std::vector<SourceText> sources = GroupBySource(inputs);
  ParallelFor(sources.size(), kConcurrentSources, [&](size_t i) {
    BlankOutSecrets(scrubber, sources[i].text);
    Distribute(screen::AskHosted(*judge, *checks, sources[i].text, task, deadline), sources[i],
               results);
  });
  return {};
}

}  // namespace

void AddHostedOpinions(const Call& call, std::span<const ScreenInput> inputs, std::string_view task,
                       std::span<Screened> results) {
  if (const Status asked = AskAboutEachSource(call, inputs, task, results); !asked) {
    for (Screened& result : results) {
      result.degraded = "the hosted judge was not asked: " + asked.error().message;
      result.hosted_judge_failed = true;
    }
  }
}

}  // namespace discern::engine
