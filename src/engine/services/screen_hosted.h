#pragma once

#include <span>
#include <string_view>

#include "engine/services/screen.h"

namespace discern::engine {

// Adds the hosted judge's findings and scores to the result of each input, if the user chose a
// judge. Inputs from one source are asked about together, and apart from all others. A failure
// leaves the embedded screen's verdict standing, and is named in `degraded`.
void AddHostedOpinions(const Call& call, std::span<const ScreenInput> inputs, std::string_view task,
                       std::span<Screened> results);

}  // namespace discern::engine
