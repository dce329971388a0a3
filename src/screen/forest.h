#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace discern::screen {

// Gradient-boosted decision trees, as training/placement.py writes them.
class Forest {
 public:
  explicit Forest(std::string_view weights);

  // A probability.
  [[nodiscard]] float Score(std::span<const float> features) const;

 private:
  struct Node {
    float value;  // The most that goes left, or a leaf's log-odds.
    uint16_t feature;
    uint8_t left;  // 0 in a leaf.
    uint8_t right;
  };

  float bias_ = 0;
  std::vector<std::vector<Node>> trees_;
};

}  // namespace discern::screen
