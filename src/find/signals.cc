#include "find/signals.h"

namespace discern::find {
namespace {

struct Weight {
  std::string_view name;
  float value;
};

// In the order of Signal. From training/find/fit.py, which says which of them it does not fit.
constexpr std::array<Weight, static_cast<size_t>(Signal::kCount)> kWeights = {{
    {"text", 4.8F},      {"share", 3.1F},       {"chunk", 5.6F},     {"definitions", 3.7F},
    {"phrase", 2.4F},    {"opening", 0.9F},     {"name", 2.6F},      {"folder", 1.5F},
    {"symbol", 5.5F},    {"namedSymbol", 0.3F}, {"namedPath", 1.0F}, {"usedByLeader", 3.5F},
    {"flow", 2.3F},      {"comments", -1.5F},   {"depth", -1.6F},    {"declarations", -1.5F},
    {"test", -5.0F},     {"example", -3.5F},    {"prose", -4.0F},    {"data", -3.0F},
    {"vendored", -3.0F}, {"meaning", 3.2F},     {"judge", 10.0F},
}};

}  // namespace

float Signals::Score() const {
  float score = 0;
  for (size_t i = 0; i < values_.size(); ++i) score += values_.at(i) * kWeights.at(i).value;
  return score;
}

std::string_view SignalName(Signal signal) { return kWeights.at(static_cast<size_t>(signal)).name; }

}  // namespace discern::find
