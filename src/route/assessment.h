#pragma once

#include <functional>
#include <string>

#include "base/result.h"
#include "route/catalogue.h"
#include "route/level.h"
#include "route/settings.h"

namespace discern::route {

// What a judge makes of a task.
struct Assessment {
  Level level = Level::kMedium;
  double difficulty = 0.5;  // from 0 to 1
  double confidence = 0;    // in `level`; 0 is a toss-up
  double stakes = 0;        // the probability that a mistake is costly
  double stakes_bar = 1;    // this judge's threshold for `stakes`
  bool follows_up = false;  // judged by the work that the prompt refers to
  std::string judge;

  // Only a hosted judge names a model.
  const Model* model = nullptr;
  double model_confidence = 0;
};

// What a judge is asked beside the stakes.
struct Inquiry {
  bool effort = true;
  Models candidates;  // to choose among, if there are several
  const Model* current = nullptr;
  const Entry* entry = nullptr;
  Stance stance = Stance::kDefault;
  std::string criteria;
};

using Assessor = std::function<Result<Assessment>(const Inquiry&)>;

}  // namespace discern::route
