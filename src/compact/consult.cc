#include "compact/consult.h"

#include <algorithm>

#include "base/parallel.h"

namespace discern::compact {
namespace {

using transcript::BothEnds;
using transcript::Message;
using transcript::Messages;
using transcript::Role;

constexpr size_t kMostCallsJudged = 256;
constexpr size_t kConcurrentRequests = 4;
constexpr size_t kTextBytes = 500;
constexpr size_t kExcerptBytes = 1000;
constexpr float kNeededBoost = 10;
constexpr float kLeastWeight = 0.05F;

JsonArray LatestTexts(const Consultation& consultation, Messages messages, Role role) {
  constexpr size_t kCount = 3;
  JsonArray texts;
  for (size_t i = messages.size(); i-- > 0 && texts.size() < kCount;) {
    if (messages[i].role != role || messages[i].text.empty()) continue;
    texts.insert(texts.begin(), Json(BothEnds(consultation.mask(messages[i].text), kTextBytes)));
  }
  return texts;
}

Status JudgeBatch(const Consultation& consultation, Messages messages, std::span<const Cut> batch,
                  JsonObject state, const Deadline& deadline, std::vector<float>& weights) {
  const judge::Check& of_call = *consultation.checks.Find("call");
  const judge::Check& of_result = *consultation.checks.Find("result");
  JsonObject& calls = state["calls"].emplace_object();
  std::vector<judge::Question> questions;
  for (const Cut& cut : batch) {
    const Message& call = messages[cut.message];
    const std::string key = fmt::format("t{}", cut.message);
    JsonObject row{{"tool", call.tool},
                   {"input", BothEnds(consultation.mask(call.InputText()), kTextBytes)},
                   {"output", BothEnds(consultation.mask(call.text), kExcerptBytes)},
                   {"messages_since", messages.size() - 1 - cut.message}};
    if (call.exit) row["exit"] = *call.exit;
    calls[key] = std::move(row);
    questions.push_back(of_call.About(key));
    questions.push_back(of_result.About(key));
  }
  DISCERN_ASSIGN(const judge::Judgment judgment,
                 consultation.judge.Ask(state, questions, deadline));
  const double threshold = consultation.keep_threshold.value_or(
      of_result.BoundsFor(judge::kHostedJudge).min.value_or(1));
  for (size_t i = 0; i < batch.size(); ++i) {
    const double matters = of_call.Scale(judgment.answers[2 * i]);
    const double needed = of_result.Scale(judgment.answers[2 * i + 1]);
    weights[batch[i].message] = (kLeastWeight + static_cast<float>(matters + needed)) *
                                (needed >= threshold ? kNeededBoost : 1);
  }
  return {};
}

}  // namespace

Result<std::vector<float>> Consult(const Consultation& consultation, Messages messages,
                                   std::span<const Cut> cuts, const Deadline& deadline) {
  std::vector<float> weights(messages.size(), 1);
  for (const Cut& cut : cuts) weights[cut.message] = kLeastWeight;
  cuts = cuts.last(std::min(cuts.size(), kMostCallsJudged));
  const JsonObject state{{"goal", LatestTexts(consultation, messages, Role::kUser)},
                         {"progress", LatestTexts(consultation, messages, Role::kAssistant)}};
  const size_t size = consultation.calls_per_request;
  std::vector<Status> outcomes((cuts.size() + size - 1) / size);
  ParallelFor(outcomes.size(), kConcurrentRequests, [&](size_t i) {
    const auto batch = cuts.subspan(i * size, std::min(size, cuts.size() - i * size));
    outcomes[i] = JudgeBatch(consultation, messages, batch, state, deadline, weights);
  });
  for (const Status& outcome : outcomes) DISCERN_TRY(Status(outcome));
  return weights;
}

}  // namespace discern::compact
