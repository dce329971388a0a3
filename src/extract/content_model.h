#pragma once

#include <cstddef>
#include <span>

// Boosted decision trees that score a block from its signals. training/extract makes the weights.
namespace discern::extract {

// How many signals the weights were trained on.
std::size_t ModelSignalCount();

// The probability that a block is main content. `signals` has ModelSignalCount() values.
float ContentProbability(std::span<const float> signals);

}  // namespace discern::extract
