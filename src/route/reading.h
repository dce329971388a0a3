#pragma once

#include <array>
#include <string_view>

#include "base/deadline.h"
#include "model/encoder.h"
#include "route/level.h"

namespace discern::route {

// What the embedded model makes of one text, taken by itself.
struct Reading {
  double score = 0;                            // on the scale of `Rank`
  std::array<double, kJudgedLevels> levels{};  // probabilities, as are the next two
  double stakes = 0;
  double follow_up = 0;  // that it only points at earlier work
  bool legible = false;  // not empty, and in English
};

Result<Reading> Read(const model::Encoder& encoder, std::string_view text,
                     const Deadline& deadline);

// Whether an assistant's message ends by proposing something.
bool MakesOffer(std::string_view text);

}  // namespace discern::route
