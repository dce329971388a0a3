// The forward pass over a few sequences on one thread. Internal to this folder.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/encoder.h"
#include "model/kernels.h"
#include "model/weights.h"

namespace discern::model {

// Add sequences, run layers, take the results, `Clear`, and use it again: it keeps its buffers.
class ForwardPass {
 public:
  explicit ForwardPass(const Weights& weights) : weights_(weights), kernels_(*weights.kernels) {}

  void Clear() { starts_.assign(1, 0); }
  void Add(const Sequence& sequence);
  void Add(const Hidden& state);

  void RunLayer(const Layer& layer);
  // Leaves each sequence with its first row alone.
  void RunLayerForFirstRows(const Layer& layer);

  [[nodiscard]] std::vector<float> Pool(size_t sequence, Pooling pooling) const;

 private:
  [[nodiscard]] size_t rows() const { return starts_.back(); }
  [[nodiscard]] size_t sequences() const { return starts_.size() - 1; }
  float* AddRows(size_t count);
  // Spoils `input` if the matrix is rotated.
  void Multiply(float* input, size_t count, const PackedMatrix& matrix, Finish finish, float* out);
  void Project(const Layer& layer);
  void Attend(const Layer& layer, size_t sequence, size_t queries, size_t out_row);
  void FeedForward(const Layer& layer);

  const Weights& weights_;
  const Kernels& kernels_;
  std::vector<size_t> starts_{0};  // Each sequence's first row, then the number of rows.
  AlignedVector<float> states_;
  AlignedVector<float> wide_;  // The projections, then the feed-forward's inner values.
  AlignedVector<float> context_;
  AlignedVector<float> scratch_;
  RoundedRows rounded_;
};

}  // namespace discern::model
