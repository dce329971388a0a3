#include "judge/system_one.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/files.h"
#include "base/parallel.h"
#include "base/utf8.h"

namespace discern::judge {
namespace {

using secrets::Scrubbed;

constexpr size_t kConcurrentRequests = 8;
constexpr size_t kMaxStateBytes = 2 * kMiB;
constexpr size_t kTokensAroundAQuestion = 12;
// Even beside a state that seems to fill a request, since the estimate may be too high.
constexpr size_t kLeastQuestionTokens = 1000;
// What a judge that is down gets of a caller's time.
constexpr Milliseconds kPatienceWhenDown{2000};

// A run of questions that share one request.
struct Batch {
  size_t begin = 0;
  size_t end = 0;
};

// Some servers want both criteria of a noul or none.
JsonObject PortableWire(const Question& question) {
  JsonObject wire = ToWire(question);
  if (question.type != QuestionType::kNoul || !question.criteria.is_object()) return wire;
  JsonObject& criteria = wire["criteria"].get_object();
  if (criteria["true"].is_null() && criteria["false"].is_null()) {
    wire.erase("criteria");
    return wire;
  }
  for (const char* outcome : {"true", "false"}) {
    if (criteria[outcome].is_null()) criteria[outcome] = "Otherwise.";
  }
  return wire;
}

// One judgment on its way: the masked request, and the answers as they come in.
class Inquiry {
 public:
  // `masked` is {state, questions}, the questions being a list.
  Inquiry(const SystemOne::Parts& parts, const JsonObject& masked,
          std::span<const Question> questions, Retry retry, Deadline deadline)
      : parts_(parts), questions_(questions), retry_(retry), deadline_(std::move(deadline)) {
    const secrets::Scrubber& scrubber = parts.scrubber;
    opening_ = Scrubbed("{\"model\":") + scrubber.Scrub(parts.deployment->model).JsonQuoted() +
               ",\"state\":" + scrubber.ScrubJson(masked.at("state")) + ",\"questions\":{";
    for (size_t i = 0; i < questions.size(); ++i) {
      const Json& wire = GetArray(masked, "questions")[i];
      const Scrubbed id = scrubber.Scrub(questions[i].id);
      members_.push_back(id.JsonQuoted() + ":" + scrubber.ScrubJson(wire));
      const Json* criteria = wire.get_object().if_contains("criteria");
      as_sent_.push_back({id.str(), questions[i].type, {}, criteria ? *criteria : Json()});
    }
    judgment_.answers.resize(questions.size());
  }

  Status Run() {
    const std::vector<Batch> batches = Plan();
    ParallelFor(batches.size(), kConcurrentRequests, [&](size_t i) {
      if (const std::lock_guard lock(mutex_); !outcome_) return;
      Status sent = SendInHalvesIfNeeded(batches[i]);
      if (const std::lock_guard lock(mutex_); outcome_) outcome_ = std::move(sent);
    });
    return outcome_;
  }

  Judgment& judgment() { return judgment_; }

 private:
  [[nodiscard]] std::vector<Batch> Plan() const {
    const RequestLimits& limits = parts_.deployment->limits;
    const size_t state_tokens = std::min(EstimateTokens(opening_.view()), limits.tokens);
    const size_t room = std::max(limits.tokens - state_tokens, kLeastQuestionTokens);
    std::vector<Batch> batches;
    size_t used = 0;
    for (size_t i = 0; i < members_.size(); ++i) {
      const size_t tokens = EstimateTokens(members_[i].view()) + kTokensAroundAQuestion;
      if (i == 0 || i - batches.back().begin == limits.questions || used + tokens > room) {
        batches.push_back({i, i});
        used = 0;
      }
      ++batches.back().end;
      used += tokens;
    }
    return batches;
  }

  // Depth first, so that a state that fits no request fails after a few tries.
  Status SendInHalvesIfNeeded(Batch batch) {
    const Scrubbed request =
        opening_ +
        Scrubbed::Join(std::span(members_).subspan(batch.begin, batch.end - batch.begin), ",") +
        "}}";
    const auto reply = parts_.transport(request, retry_, deadline_);
    if (reply) return Take(*reply, batch);
    const size_t middle = batch.begin + (batch.end - batch.begin) / 2;
    if (reply.error().code != ErrorCode::kTooLarge || middle == batch.begin) {
      return std::unexpected(reply.error());
    }
    DISCERN_TRY(SendInHalvesIfNeeded({batch.begin, middle}));
    return SendInHalvesIfNeeded({middle, batch.end});
  }

  [[nodiscard]] Usage UsageOf(const JsonObject& reported) const {
    const auto count = [&](std::string_view key) {
      return std::clamp<int64_t>(GetInteger(reported, key).value_or(0), 0, INT32_MAX);
    };
    const int64_t input_tokens = count("input_tokens");
    const double list_price =
        static_cast<double>(input_tokens) * parts_.deployment->dollars_per_million_tokens / 1e6;
    return {input_tokens, count("output_tokens"),
            std::max(0.0, GetNumber(reported, "cost").value_or(list_price)), 1};
  }

  Status Take(const JsonObject& reply, Batch batch) {
    const std::lock_guard lock(mutex_);
    const JsonObject& usage = GetObject(reply, "usage");
    judgment_.usage += UsageOf(usage);
    judgment_.model = OneLine(GetString(reply, "model").value_or(parts_.deployment->model), 100);
    if (GetBool(usage, "truncated") == true) {
      return Fail(ErrorCode::kTooLarge,
                  "the judge read only part of the text; judge it in smaller pieces");
    }
    const JsonObject& answers = GetObject(reply, "answers");
    for (size_t i = batch.begin; i < batch.end; ++i) {
      const Json* given = answers.if_contains(as_sent_[i].id);
      auto answer = ParseAnswer(as_sent_[i], given != nullptr ? *given : Json());
      if (!answer) {
        return Fail(ErrorCode::kUnavailable,
                    "the judge's reply is unusable: {}; check judge.endpoint and judge.model",
                    answer.error().message);
      }
      // An option may have been masked on the way out.
      if (questions_[i].type == QuestionType::kChoice) {
        const std::vector<std::string> sent = as_sent_[i].Outcomes();
        answer->choice =
            questions_[i].Outcomes()[std::ranges::find(sent, answer->choice) - sent.begin()];
      }
      judgment_.answers[i] = *std::move(answer);
    }
    return {};
  }

  const SystemOne::Parts& parts_;
  std::span<const Question> questions_;
  Retry retry_;
  Deadline deadline_;
  Scrubbed opening_;               // of every request, up to its first question
  std::vector<Scrubbed> members_;  // `"id":{…}` for each question
  std::vector<Question> as_sent_;
  std::mutex mutex_;  // guards the two below
  Judgment judgment_;
  Status outcome_;
};

Result<Judgment> Inquire(const SystemOne::Parts& parts, const JsonObject& masked,
                         std::span<const Question> questions, const Deadline& deadline) {
  const bool is_down = parts.health && parts.health->IsDown();
  // Where no probe can restore a slow judge, it must be given the time to answer a call.
  const bool is_hurried = is_down && !parts.deployment->ThroughHost();
  Inquiry inquiry(parts, masked, questions, is_down ? Retry::kNever : Retry::kAsUsual,
                  is_hurried ? deadline.Within(kPatienceWhenDown) : deadline);
  const Status outcome = inquiry.Run();
  if (parts.health) parts.health->Record(outcome);
  if (parts.observer) parts.observer(outcome, inquiry.judgment().usage);
  DISCERN_TRY(outcome);
  return std::move(inquiry.judgment());
}

}  // namespace

Result<Judgment> SystemOne::Ask(const Json& state, std::span<const Question> questions,
                                const Deadline& deadline) {
  if (!state.is_string() && !state.is_structured()) {
    return Fail(ErrorCode::kInvalid, "the state must be a string, an object or a list");
  }
  const Deployment& deployment = *parts_.deployment;
  if (questions.empty()) return Judgment{.model = deployment.model};

  // Masked together, so that a secret recognised in one place is masked in all.
  JsonArray wires;
  for (const Question& question : questions) wires.emplace_back(PortableWire(question));
  Json masked(boost::json::object_kind);
  masked.get_object()["state"] = state;
  masked.get_object()["questions"] = std::move(wires);
  parts_.scrubber.MaskJson(masked);
  if (ToJson(masked.at("state")).size() > kMaxStateBytes) {
    return Fail(ErrorCode::kTooLarge,
                "the text is over 2 MiB, which no judge takes; judge it in smaller pieces");
  }

  const Deadline limited = deadline.Within(deployment.timeout);
  const auto ask = [&] { return Inquire(parts_, masked.get_object(), questions, limited); };
  if (!parts_.cache) return ask();
  const Scrubbed asked = Scrubbed::Digest(deployment.endpoint + " " + deployment.model);
  return parts_.cache->GetOrAsk({asked, Scrubbed::Digest(asked.str() + ToJson(masked))}, questions,
                                limited, ask);
}

JudgeName SystemOne::Name() const {
  const Deployment& deployment = *parts_.deployment;
  // A query may hold a key.
  return {deployment.provider, deployment.model,
          deployment.endpoint.substr(0, deployment.endpoint.find('?'))};
}

Status Ping(Judge& judge, const Deadline& deadline) {
  const std::array questions = {Noul("ping", "Is this a greeting?")};
  DISCERN_TRY(judge.Ask(Json("Hello."), questions, deadline));
  return {};
}

size_t EstimateTokens(std::string_view text) {
  const size_t ascii = std::ranges::count_if(text, [](unsigned char byte) { return byte < 0x80; });
  return ascii * 10 / 36 + (text.size() - ascii) / 3;
}

}  // namespace discern::judge
