// An encoder's parameters, packed for one set of kernels. Internal to this folder.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/result.h"
#include "model/encoder.h"
#include "model/kernels.h"

namespace discern::model {

struct Layer {
  PackedMatrix projections;  // Queries, keys and values side by side.
  PackedMatrix attention_output;
  LayerNorm attention_norm;
  PackedMatrix expansion;
  PackedMatrix contraction;
  LayerNorm output_norm;
  std::optional<RelativePositions> relative;
};

struct Weights {
  size_t width = 0;
  size_t inner_width = 0;
  size_t heads = 0;
  size_t max_tokens = 0;
  size_t distance_buckets = 0;  // On each side of a token. Only DeBERTa has them.
  float epsilon = 0;
  size_t threads = 1;
  const Kernels* kernels = nullptr;

  Tokenizer tokenizer;
  Safetensors file;
  // Left in the file: they are most of it, and a text needs few of their rows.
  const Tensor* words = nullptr;
  const Tensor* positions = nullptr;  // Only BERT has these two.
  const Tensor* types = nullptr;
  LayerNorm embedding_norm;
  std::vector<Layer> layers;
};

Result<Weights> LoadWeights(const std::filesystem::path& folder, const EncoderOptions& options);

}  // namespace discern::model
