#pragma once

#include "route/catalogue.h"
#include "route/level.h"

namespace discern::route {

struct Setup {
  Prices prices;
  Level level = Level::kMedium;
};

// In US dollars, for one turn.
struct Tradeoff {
  double saving = 0;
  double reread = 0;

  [[nodiscard]] bool Pays() const { return saving > reread; }
};

// Of running a task of `to`'s level on `to`, when `from` has `cached_tokens` in its prompt cache.
Tradeoff WeighMoveDown(const Setup& from, const Setup& to, double cached_tokens);

}  // namespace discern::route
