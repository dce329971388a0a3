#include "screen/forest.h"

#include <cmath>

#include "screen/weight_file.h"

namespace discern::screen {

Forest::Forest(std::string_view weights) {
  WeightFile file(weights);
  bias_ = file.Array<float>().at(0);
  while (!file.done()) trees_.push_back(file.Array<Node>());
}

float Forest::Score(std::span<const float> features) const {
  float log_odds = bias_;
  for (const std::vector<Node>& tree : trees_) {
    const Node* node = tree.data();
    while (node->left != 0) {
      node = &tree[features[node->feature] <= node->value ? node->left : node->right];
    }
    log_odds += node->value;
  }
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace discern::screen
