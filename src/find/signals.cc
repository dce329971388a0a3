#include "find/signals.h"

namespace discern::find {
namespace {

struct Weight {
  std::string_view name;
  float value;
};

// In the order of Signal. From training/find/fit.py, which says which of them it does not fit.
constexpr std::array<Weight, static_cast<size_t>(Signal::kCount)> kWeights = {{
    {"text", 4.2F},      {"share", 3.0F},       {"chunk", 4.3F},     {"definitions", 3.1F},
    {"phrase", 2.0F},    {"opening", 0.4F},     {"name", 2.3F},      {"folder", 1.5F},
    {"symbol", 4.9F},    {"namedSymbol", 0.6F}, {"namedPath", 1.5F}, {"usedByLeader", 2.0F},
    {"flow", 2.1F},      {"comments", -1.4F},   {"depth", -0.8F},    {"declarations", -1.5F},
    {"test", -5.0F},     {"example", -3.5F},    {"prose", -4.0F},    {"data", -3.0F},
    {"vendored", -3.0F}, {"meaning", 4.7F},     {"judge", 10.0F},
}};

}  // namespace

float Signals::Score() const {
  float score = 0;
  for (size_t i = 0; i < values_.size(); ++i) score += values_.at(i) * kWeights.at(i).value;
  return score;
}

std::string_view SignalName(Signal signal) { return kWeights.at(static_cast<size_t>(signal)).name; }

}  // namespace discern::find
