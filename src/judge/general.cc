#include "judge/general.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "base/utf8.h"
#include "judge/general_wording.h"

namespace discern::judge {
namespace {

using Tokens = std::vector<model::TokenId>;

constexpr size_t kSpecialTokens = 3;
// Below this a request is simply run: estimating it would add much of its time.
constexpr size_t kSmallRequestTokens = 1500;

// From log-odds of entailment to probabilities, set on bench/questions/fit.jsonl.
constexpr double kNoulSlope = 0.55;
constexpr double kLogitShift = 2.2;  // The model says "does not follow" whenever it is unsure.
constexpr double kChoiceSlope = 1;

// Large requests take turns, as each uses every core and is timed by itself.
std::timed_mutex large_request_turn;

// One statement, to be read beside each window of its premise.
struct Reading {
  const Tokens* premise = nullptr;
  Tokens statement;
  size_t window = 0;
  size_t question = 0;
  size_t outcome = 0;

  // Windows overlap by a quarter, so that no sentence is only ever seen in halves.
  [[nodiscard]] size_t Step() const { return window - window / 4; }
  [[nodiscard]] size_t Windows() const {
    return 1 + (std::max(premise->size(), window) - window + Step() - 1) / Step();
  }
  [[nodiscard]] std::span<const model::TokenId> Window(size_t index) const {
    const size_t size = std::min(window, premise->size());
    return std::span(*premise).subspan(std::min(index * Step(), premise->size() - size), size);
  }
  [[nodiscard]] size_t TokenCount() const {
    return Windows() * (Window(0).size() + statement.size() + kSpecialTokens);
  }
};

struct Plan {
  std::map<std::vector<Subject>, Tokens> premises;
  std::vector<Reading> readings;
  size_t tokens = 0;
};

Result<Plan> MakePlan(const model::Encoder& encoder, const Json& state,
                      std::span<const Question> questions, const Deadline& deadline) {
  const size_t longest_whole_text = encoder.max_tokens() / 2;
  const size_t longest_statement = longest_whole_text - kSpecialTokens;
  Plan plan;
  for (size_t i = 0; i < questions.size(); ++i) {
    DISCERN_TRY(deadline.Check("the judgment"));
    const Wording wording = Reword(state, questions[i]);
    const std::string id = OneLine(questions[i].id, 60);
    if (wording.statements.empty()) {
      return Fail(ErrorCode::kInvalid, "the question \"{}\" asks nothing; give it instructions",
                  id);
    }
    const auto [premise, is_new] = plan.premises.try_emplace(wording.subjects);
    if (is_new) premise->second = encoder.tokenizer().Encode(Premise(wording.subjects));
    // The more text around a sentence, the more often the model overlooks it.
    const size_t window =
        longest_whole_text / (premise->second.size() > longest_whole_text ? 2 : 1);
    for (const Statement& statement : wording.statements) {
      Tokens tokens = encoder.tokenizer().Encode(statement.text, longest_statement + 1);
      if (tokens.size() > longest_statement) {
        return Fail(ErrorCode::kInvalid,
                    "the question \"{}\" is too long for the local model; keep it, with any one "
                    "option, under {} tokens",
                    id, longest_statement);
      }
      plan.readings.push_back({&premise->second, std::move(tokens), window, i, statement.outcome});
      plan.tokens += plan.readings.back().TokenCount();
    }
  }
  return plan;
}

// Times a short sample, since speed depends on the processor and on what else it is doing.
Status CheckThereIsTime(const model::CrossEncoder& model, size_t tokens, const Deadline& deadline) {
  constexpr size_t kSampleTokens = 96;
  const model::Sequence sample{.ids = Tokens(kSampleTokens, model.encoder().tokenizer().unknown())};
  const std::vector<model::Sequence> samples(model.encoder().threads(), sample);
  const Stopwatch stopwatch;
  DISCERN_TRY(model.Score(samples, deadline));
  const double needed_ms = stopwatch.ElapsedMs() * static_cast<double>(tokens) /
                           static_cast<double>(samples.size() * kSampleTokens);
  const auto allowed_ms = static_cast<double>(deadline.Remaining().count());
  if (needed_ms <= allowed_ms) return {};
  return Fail(ErrorCode::kTooLarge,
              "the local model would need about {:.1f} s for this and has {:.1f} s; send less text "
              "or fewer questions and options, or raise judge.timeoutMs",
              needed_ms / 1000, allowed_ms / 1000);
}

// For each reading, the log-odds in its best window.
Result<std::vector<float>> Read(const model::CrossEncoder& model, const Plan& plan,
                                const Deadline& deadline) {
  std::vector<model::Sequence> pairs;
  for (const Reading& reading : plan.readings) {
    for (size_t i = 0; i < reading.Windows(); ++i) {
      pairs.push_back(model.encoder().tokenizer().Pair(reading.Window(i), reading.statement));
    }
  }
  DISCERN_ASSIGN(const std::vector<float> logits, model.Score(pairs, deadline));
  std::vector<float> best;
  std::span rest(logits);
  for (const Reading& reading : plan.readings) {
    best.push_back(std::ranges::max(rest.first(reading.Windows())));
    rest = rest.subspan(reading.Windows());
  }
  return best;
}

struct Evidence {
  double sum = 0;
  double statements = 0;
};

// In the wire form, so that it is checked and given its confidence as every judge's answer is.
JsonObject Weigh(const Question& question, const std::vector<Evidence>& evidence) {
  if (question.type == QuestionType::kNoul) {
    const double mean =
        (evidence[1].sum - evidence[0].sum) / (evidence[1].statements + evidence[0].statements);
    const double yes = 1 / (1 + std::exp(-kNoulSlope * mean));
    return {{"noul", Rounded(yes, 2)}};
  }
  std::vector<double> weights;
  weights.reserve(evidence.size());
  for (const Evidence& each : evidence)
    weights.push_back(std::exp(kChoiceSlope * each.sum / each.statements));
  const double total = std::reduce(weights.begin(), weights.end());
  const std::vector<std::string> outcomes = question.Outcomes();
  JsonObject probabilities;
  double level = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    probabilities[outcomes[i]] = Rounded(weights[i] / total, 2);
    level += static_cast<double>(i) * weights[i] / total;
  }
  return {{"choice", outcomes[std::ranges::max_element(weights) - weights.begin()]},
          {"score", Rounded(level, 2)},
          {"probabilities", std::move(probabilities)}};
}

}  // namespace

Result<Judgment> General::Ask(const Json& state, std::span<const Question> questions,
                              const Deadline& deadline) {
  DISCERN_ASSIGN(const Plan plan,
                 MakePlan(model_->encoder(), state, questions, deadline.Within(timeout_)));
  std::unique_lock turn(large_request_turn, std::defer_lock);
  const bool is_large = plan.tokens > kSmallRequestTokens;
  while (is_large && !turn.try_lock_for(Milliseconds(50)))
    DISCERN_TRY(deadline.Check("the judgment"));
  const Deadline limit = deadline.Within(timeout_);
  if (is_large) DISCERN_TRY(CheckThereIsTime(*model_, plan.tokens, limit));
  DISCERN_ASSIGN(const std::vector<float> logits, Read(*model_, plan, limit));

  std::vector<std::vector<Evidence>> evidence;
  for (const Question& question : questions) {
    evidence.emplace_back(question.type == QuestionType::kNoul ? 2 : question.Outcomes().size());
  }
  for (size_t i = 0; i < logits.size(); ++i) {
    Evidence& each = evidence[plan.readings[i].question][plan.readings[i].outcome];
    each.sum += logits[i] + kLogitShift;
    ++each.statements;
  }
  Judgment judgment{.model = name_,
                    .usage = {.input_tokens = static_cast<int64_t>(plan.tokens), .requests = 1}};
  for (size_t i = 0; i < questions.size(); ++i) {
    DISCERN_ASSIGN(judgment.answers.emplace_back(),
                   ParseAnswer(questions[i], Weigh(questions[i], evidence[i])));
  }
  return judgment;
}

}  // namespace discern::judge
