#include "route/switching.h"

#include <cmath>

namespace discern::route {
namespace {

struct TurnSize {
  double requests;
  double output_tokens;
};

// Estimates, by the level that the task needs.
constexpr std::array<TurnSize, kLevelNames.size()> kTurnSizes = {
    {{2, 1000}, {4, 2500}, {8, 6000}, {14, 14'000}, {20, 28'000}, {24, 40'000}}};
constexpr double kOutputGrowthPerLevel = 1.6;
// That a later prompt moves up again, and pays for a re-read of its own.
constexpr double kChanceOfReturn = 0.5;
constexpr double kPerMillion = 1e-6;

double WarmCost(const Setup& setup, Level task, double cached_tokens) {
  const TurnSize& size = kTurnSizes[static_cast<size_t>(task)];
  const double output =
      size.output_tokens * std::pow(kOutputGrowthPerLevel, Rank(setup.level) - Rank(task));
  return kPerMillion * ((size.requests * cached_tokens * setup.prices.cache_read) +
                        (output * setup.prices.output));
}

double RereadCost(const Prices& prices, double cached_tokens) {
  return kPerMillion * cached_tokens * (prices.cache_write - prices.cache_read);
}

}  // namespace

Tradeoff WeighMoveDown(const Setup& from, const Setup& to, double cached_tokens) {
  return {.saving = WarmCost(from, to.level, cached_tokens) - WarmCost(to, to.level, cached_tokens),
          .reread = RereadCost(to.prices, cached_tokens) +
                    (kChanceOfReturn * RereadCost(from.prices, cached_tokens))};
}

}  // namespace discern::route
