#include "find/signals.h"

namespace discern::find {
namespace {

struct Weight {
  std::string_view name;
  float value;
};

// In the order of Signal. From training/find/fit.py, which says which of them it does not fit.
constexpr std::array<Weight, static_cast<size_t>(Signal::kCount)> kWeights = {{
    {"text", 2.6F},        {"share", 3.0F},     {"chunk", 5.7F},         {"definitions", 2.7F},
    {"opening", 1.6F},     {"name", 3.0F},      {"folder", 1.5F},        {"symbol", 5.8F},
    {"namedSymbol", 1.0F}, {"namedPath", 3.0F}, {"usedByLeader", 2.5F},  {"flow", 2.0F},
    {"comments", -2.0F},   {"depth", -1.5F},    {"declarations", -1.5F}, {"test", -5.0F},
    {"example", -3.5F},    {"prose", -4.0F},    {"data", -3.0F},         {"vendored", -3.0F},
    {"meaning", 6.0F},     {"judge", 10.0F},
}};

}  // namespace

float Signals::Score() const {
  float score = 0;
  for (size_t i = 0; i < values_.size(); ++i) score += values_.at(i) * kWeights.at(i).value;
  return score;
}

std::string_view SignalName(Signal signal) { return kWeights.at(static_cast<size_t>(signal)).name; }

}  // namespace discern::find
