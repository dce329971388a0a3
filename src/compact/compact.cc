#include "compact/compact.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "base/utf8.h"
#include "compact/marker.h"
#include "compact/standing.h"
#include "compact/worth.h"

namespace discern::compact {
namespace {

using transcript::Messages;

constexpr int64_t kGapCost = 4;  // With its line break.
constexpr float kSupersededWeight = 0.001F;
// Of an explicit budget, the most that protected results may take whole.
constexpr float kProtectedShare = 0.5F;
constexpr int64_t kRecentDivisor = 4;  // Recent results take at most a quarter.
// A line that tells nothing new still makes its neighbours readable.
constexpr float kRepeatedWorth = 0.03F;
constexpr float kCostPadding = 4.0F;

struct Output {
  int64_t size = 0;
  int64_t marker = 0;  // The most that its marker can take.
  size_t lines_left_out = 0;
  bool whole = false;
  bool marked = true;
  float weight = 1;
};

class Planner {
 public:
  Planner(Messages messages, const Limits& limits)
      : messages_(messages),
        standings_(StandingsOf(messages, limits.recent_messages)),
        outputs_(messages.size()),
        has_budget_(limits.budget.has_value()),
        room_(static_cast<int64_t>(limits.budget.value_or(limits.keep_chars))) {
    for (size_t i = 0; i < messages.size(); ++i) {
      Output& output = outputs_[i];
      output.whole = messages[i].role != transcript::Role::kTool ||
                     (!limits.budget && standings_[i] >= Standing::kRecent);
      if (output.whole) continue;
      const Marked earlier = ReadMarker(messages[i].text);
      const size_t lines = earlier.lines_cut + std::ranges::count(earlier.body, '\n') + 1;
      output.size = static_cast<int64_t>(CountCodePoints(messages[i].text));
      output.marker =
          static_cast<int64_t>(CountCodePoints(Marker(messages[i], lines, "")) + kIdLength);
      output.whole = output.size <= output.marker;
      const int64_t least = std::min(output.size, output.marker);
      wanted_ += output.size - least;
      if (limits.budget) room_ -= least;
    }
  }

  std::vector<Cut> Run(std::span<const float> weights) {
    if (wanted_ <= room_) return {};
    // So that the budget also holds for a caller who joins the results with line breaks.
    room_ -= std::ranges::count(messages_, transcript::Role::kTool, &transcript::Message::role) *
             static_cast<int64_t>(has_budget_);
    DropMarkersUntilTheyFit();
    KeepProtected();
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (!weights.empty()) outputs_[i].weight = weights[i];
      if (standings_[i] == Standing::kSuperseded) outputs_[i].weight *= kSupersededWeight;
    }
    appraisal_ = Appraise(messages_);
    ChooseLines();
    return Cuts();
  }

 private:
  void DropMarkersUntilTheyFit() {
    for (Output& output : outputs_) {
      if (room_ >= 0) return;
      if (output.size == 0) continue;
      room_ += std::min(output.size, output.marker);
      output.whole = output.marked = false;
    }
  }

  void KeepProtected() {
    auto allowance = static_cast<int64_t>(static_cast<float>(room_) * kProtectedShare);
    for (const Standing standing : {Standing::kInstructions, Standing::kOpenError,
                                    Standing::kFileInHand, Standing::kRecent}) {
      if (standing == Standing::kRecent) allowance = std::min(allowance, room_ / kRecentDivisor);
      for (size_t i = outputs_.size(); i-- > 0;) {
        Output& output = outputs_[i];
        if (standings_[i] != standing || output.whole || !output.marked) continue;
        const int64_t cost = output.size - output.marker;
        if (cost > (standing == Standing::kInstructions ? room_ : allowance)) continue;
        output.whole = true;
        allowance -= cost;
        room_ -= cost;
      }
    }
  }

  [[nodiscard]] bool AreNeighbours(size_t line, size_t other) const {
    return other < kept_.size() &&
           appraisal_.lines[other].message == appraisal_.lines[line].message;
  }

  // A line may open a gap before it, and close the one after it.
  [[nodiscard]] int64_t CostOf(size_t line) const {
    return lengths_[line] + (AreNeighbours(line, line - 1) && !kept_[line - 1] ? kGapCost : 0) -
           (AreNeighbours(line, line + 1) && kept_[line + 1] ? kGapCost : 0);
  }

  [[nodiscard]] float RankOf(size_t line) const {
    const int64_t cost = CostOf(line);
    const float weight = outputs_[appraisal_.lines[line].message].weight;
    if (cost <= 0) return HUGE_VALF;
    float worth = 0;
    for (const Fact& fact : appraisal_.FactsOf(appraisal_.lines[line])) {
      worth += fact.worth * (known_[fact.id] ? kRepeatedWorth : 1);
    }
    return weight * worth / (static_cast<float>(cost) + kCostPadding);
  }

  void Keep(size_t line) {
    kept_[line] = true;
    for (const Fact& fact : appraisal_.FactsOf(appraisal_.lines[line])) known_[fact.id] = true;
  }

  // Greedy by worth for its length. Worth falls as facts become known, so it is checked again when
  // a line comes to the top.
  void ChooseLines() {
    const std::vector<Line>& lines = appraisal_.lines;
    kept_.resize(lines.size());
    known_.resize(appraisal_.distinct_facts);
    for (size_t i = 0; i < lines.size(); ++i) {
      lengths_.push_back(static_cast<int64_t>(CountCodePoints(lines[i].text)) + 1);
      if (outputs_[lines[i].message].whole) {
        Keep(i);
      } else {
        ++outputs_[lines[i].message].lines_left_out;
      }
    }
    std::priority_queue<std::pair<float, size_t>> queue;
    const auto offer = [&](size_t line) {
      const bool is_open = !kept_[line] && outputs_[lines[line].message].marked;
      if (is_open && lines[line].text != kGap) queue.emplace(RankOf(line), line);
    };
    for (size_t i = 0; i < lines.size(); ++i) offer(i);
    while (!queue.empty()) {
      const auto [rank, line] = queue.top();
      queue.pop();
      if (kept_[line] || CostOf(line) > room_) continue;
      if (RankOf(line) < rank) {
        offer(line);
        continue;
      }
      room_ -= CostOf(line);
      Keep(line);
      Output& output = outputs_[lines[line].message];
      if (--output.lines_left_out == 0) {
        output.whole = true;
        if (ReadMarker(messages_[lines[line].message].text).id.empty()) room_ += output.marker;
      }
      if (AreNeighbours(line, line - 1)) offer(line - 1);
      if (AreNeighbours(line, line + 1)) offer(line + 1);
    }
  }

  [[nodiscard]] std::vector<Cut> Cuts() const {
    std::vector<Cut> cuts;
    const std::vector<Line>& lines = appraisal_.lines;
    for (size_t message = 0, i = 0; message < outputs_.size(); ++message) {
      Cut cut = {.message = message, .marked = outputs_[message].marked};
      size_t newly_cut = 0;
      for (; i < lines.size() && lines[i].message == message; ++i) {
        if (!kept_[i]) {
          newly_cut += static_cast<size_t>(lines[i].text != kGap);
        } else if (!outputs_[message].whole) {
          if (AreNeighbours(i, i - 1) && !kept_[i - 1]) cut.kept.append(kGap).push_back('\n');
          cut.kept.append(lines[i].text).push_back('\n');
        }
      }
      if (outputs_[message].whole) continue;
      cut.lines_cut = ReadMarker(messages_[message].text).lines_cut + newly_cut;
      const transcript::Message& call = messages_[message];
      if (cut.Text(call, ReadMarker(call.text).id) != call.text) cuts.push_back(std::move(cut));
    }
    return cuts;
  }

  Messages messages_;
  std::vector<Standing> standings_;
  std::vector<Output> outputs_;
  bool has_budget_;
  int64_t room_;        // Beyond the markers.
  int64_t wanted_ = 0;  // The room that keeping everything would take.
  Appraisal appraisal_;
  std::vector<int64_t> lengths_;
  std::vector<bool> kept_;
  std::vector<bool> known_;
};

}  // namespace

std::string Cut::Text(const transcript::Message& call, std::string_view id) const {
  return marked ? kept + Marker(call, lines_cut, id) : "";
}

std::vector<Cut> PlanCuts(Messages messages, const Limits& limits, std::span<const float> weights) {
  return Planner(messages, limits).Run(weights);
}

}  // namespace discern::compact
