#include "extract/content_model.h"

#include <array>
#include <cmath>
#include <cstdint>

#include "base/embedded.h"

namespace discern::extract {

std::span<const EmbeddedFile> ModelFiles();

namespace {

constexpr std::size_t kDepth = 5;
constexpr std::size_t kLeaves = std::size_t{1} << kDepth;
// Trees are walked in step, this many at a time, so that their loads overlap.
constexpr std::size_t kLanes = 10;

// content_model.bin, little-endian: a Header, then a multiple of kLanes Trees.
struct Header {
  std::array<char, 4> version;  // "GBT1"
  std::uint32_t signals;
  std::uint32_t trees;
};
struct Split {
  std::uint32_t signal;
  float threshold;
};
// Complete, so a walk needs no branches: the children of split i are 2i + 1 and 2i + 2.
struct Tree {
  std::array<Split, kLeaves - 1> splits;
  std::array<float, kLeaves> leaves;
};

const Header& ModelHeader() {
  return *reinterpret_cast<const Header*>(ModelFiles().front().bytes.data());
}

}  // namespace

std::size_t ModelSignalCount() { return ModelHeader().signals; }

float ContentProbability(std::span<const float> signals) {
  const Header& header = ModelHeader();
  const std::span trees(reinterpret_cast<const Tree*>(&header + 1), header.trees);
  float log_odds = 0;
  for (std::size_t first = 0; first + kLanes <= trees.size(); first += kLanes) {
    std::array<std::size_t, kLanes> at{};
    for (std::size_t level = 0; level < kDepth; ++level) {
#pragma GCC unroll 10
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const Split& split = trees[first + lane].splits[at[lane]];
        at[lane] =
            2 * at[lane] + 1 + static_cast<std::size_t>(signals[split.signal] > split.threshold);
      }
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      log_odds += trees[first + lane].leaves[at[lane] - (kLeaves - 1)];
    }
  }
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace discern::extract
