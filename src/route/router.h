// One decision for a turn: the model, and how hard it thinks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "route/effort.h"
#include "route/pools.h"

namespace discern::route {

struct Turn {
  Task task;
  std::string agent;
  std::string selected;  // what the picker shows: an entry or a real model
  std::string variant;   // that the user pinned, if any
  Habits habits;

  // The conversation so far.
  std::string previous_model;
  std::optional<Level> previous_level;
  double tokens = 0;
  double idle_seconds = 0;
  bool images = false;
  bool signed_reasoning = false;  // that must be sent back to the provider that signed it
  bool running = false;           // a turn is under way on `previous_model`, which must stay

  std::vector<std::string> exhausted;  // models that are out of quota
};

struct Decision {
  const Entry* entry = nullptr;
  const Model* model = nullptr;  // null when nothing is to change
  std::optional<Level> level;    // none leaves the model's own default
  std::string variant;           // of `model`, for `level`
  JsonObject options;            // from a template, for a model without variants
  std::optional<Effort> effort;
  std::vector<std::string> reasons;
  std::vector<std::string> problems;
};

// The decision points into `settings` and `catalogue`.
Decision Route(const Settings& settings, const Catalogue& catalogue, const Turn& turn,
               const Assessor& assess);

}  // namespace discern::route
