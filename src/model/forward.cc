#include "model/forward.h"

#include <algorithm>

#include "base/files.h"

namespace discern::model {
namespace {

// Rows taken through the feed-forward at a time, so that its inner values stay in the cache. A
// whole number of tiles, since the spare rows of one slice would otherwise spoil the next.
constexpr size_t kSliceRows = 72;
// A larger table of word embeddings is read a row at a time and never held. Its model is large too,
// so the system calls are lost in the arithmetic.
constexpr size_t kResidentTableBytes = 20 * kMiB;

}  // namespace

float* ForwardPass::AddRows(size_t count) {
  const size_t first = rows();
  starts_.push_back(first + count);
  Grow(states_, (rows() + kSpareRows) * weights_.width);
  return &states_[first * weights_.width];
}

void ForwardPass::Add(const Sequence& sequence) {
  const size_t width = weights_.width;
  const size_t count = sequence.ids.size();
  float* added = AddRows(count);
  Grow(scratch_, 2 * width);
  const std::span position(scratch_.data(), width);
  const std::span type(&scratch_[width], width);
  for (size_t token = 0; token < count; ++token) {
    const std::span row(added + token * width, width);
    const size_t word = static_cast<size_t>(sequence.ids[token]) * width;
    if (weights_.words->bytes.size() > kResidentTableBytes) {
      weights_.file.ReadScattered(*weights_.words, word, row);
    } else {
      weights_.words->Read(word, row);
    }
    if (weights_.positions == nullptr) continue;
    weights_.positions->Read(token * width, position);
    weights_.types->Read(token < sequence.second_text ? 0 : width, type);
    for (size_t i = 0; i < width; ++i) row[i] += position[i] + type[i];
  }
  kernels_.normalize(weights_.embedding_norm, count, added);
}

void ForwardPass::Add(const Hidden& state) {
  std::ranges::copy(state.values, AddRows(state.values.size() / weights_.width));
}

void ForwardPass::Multiply(float* input, size_t count, const PackedMatrix& matrix, Finish finish,
                           float* out) {
  if (matrix.rotated) kernels_.rotate(input, count, matrix.inputs);
  kernels_.round(input, count, matrix.inputs, rounded_);
  kernels_.multiply(rounded_, matrix, finish, out);
}

void ForwardPass::Project(const Layer& layer) {
  Grow(wide_, std::max((rows() + kSpareRows) * layer.projections.outputs,
                       kSliceRows * weights_.inner_width));
  Grow(context_, (rows() + kSpareRows) * weights_.width);
  Multiply(states_.data(), rows(), layer.projections, Finish::kStore, wide_.data());
}

void ForwardPass::Attend(const Layer& layer, size_t sequence, size_t queries, size_t out_row) {
  const size_t width = weights_.width;
  kernels_.attend({.projections = &wide_[starts_[sequence] * 3 * width],
                   .tokens = starts_[sequence + 1] - starts_[sequence],
                   .queries = queries,
                   .width = width,
                   .heads = weights_.heads,
                   .relative = layer.relative ? &*layer.relative : nullptr},
                  scratch_, &context_[out_row * width]);
}

void ForwardPass::FeedForward(const Layer& layer) {
  for (size_t first = 0; first < rows(); first += kSliceRows) {
    const size_t count = std::min(kSliceRows, rows() - first);
    float* states = &states_[first * weights_.width];
    Multiply(&context_[first * weights_.width], count, layer.attention_output, Finish::kAdd,
             states);
    kernels_.normalize(layer.attention_norm, count, states);
    Multiply(states, count, layer.expansion, Finish::kGelu, wide_.data());
    Multiply(wide_.data(), count, layer.contraction, Finish::kAdd, states);
    kernels_.normalize(layer.output_norm, count, states);
  }
}

void ForwardPass::RunLayer(const Layer& layer) {
  Project(layer);
  for (size_t i = 0; i < sequences(); ++i)
    Attend(layer, i, starts_[i + 1] - starts_[i], starts_[i]);
  FeedForward(layer);
}

void ForwardPass::RunLayerForFirstRows(const Layer& layer) {
  const size_t width = weights_.width;
  Project(layer);
  for (size_t i = 0; i < sequences(); ++i) {
    Attend(layer, i, 1, i);
    if (starts_[i] != i) std::copy_n(&states_[starts_[i] * width], width, &states_[i * width]);
    starts_[i] = i;
  }
  starts_.back() = sequences();
  FeedForward(layer);
}

std::vector<float> ForwardPass::Pool(size_t sequence, Pooling pooling) const {
  const size_t width = weights_.width;
  const size_t count = starts_[sequence + 1] - starts_[sequence];
  const float* first = &states_[starts_[sequence] * width];
  std::vector<float> values(first, first + (pooling == Pooling::kNone ? count : 1) * width);
  if (pooling == Pooling::kMean) {
    for (size_t row = 1; row < count; ++row) {
      for (size_t i = 0; i < width; ++i) values[i] += first[row * width + i];
    }
    for (float& value : values) value /= static_cast<float>(count);
  }
  return values;
}

}  // namespace discern::model
