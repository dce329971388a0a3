// Which models each picker entry can reach.
#pragma once

#include <string>
#include <vector>

#include "route/catalogue.h"
#include "route/settings.h"

namespace discern::route {

// What the host knows of the user's taste, as "provider/model".
struct Habits {
  std::vector<std::string> recent;  // the latest first; it gives the current provider
  std::vector<std::string> favorites;
};

struct Pool {
  const Entry* entry = nullptr;
  Models models;  // weakest first
  const Model* fallback = nullptr;
  // For when none of these can run: the provider's other models, strongest first.
  Models spare;
  const Model* last = nullptr;       // the strongest of that provider, whoever else has it
  Models cut;                        // those of `models` that the user did not name
  std::vector<std::string> unknown;  // named, but not usable models of the catalogue
};

// One pool for each entry, in order. No review entry reaches a model that Auto does.
std::vector<Pool> BuildPools(const Settings& settings, const Catalogue& catalogue,
                             const Habits& habits);

inline bool Contains(const Models& models, const Model* model) {
  return std::ranges::find(models, model) != models.end();
}

}  // namespace discern::route
