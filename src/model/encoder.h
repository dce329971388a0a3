// A BERT or DeBERTa-v3 encoder, run natively from safetensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "model/precision.h"
#include "model/safetensors.h"
#include "model/tokenizer.h"

namespace discern::model {

struct Kernels;
struct Weights;

// One sequence after some layers: rows of `Encoder::width()` floats.
struct Hidden {
  size_t layers = 0;
  std::vector<float> values;
};

enum class Pooling : uint8_t {
  kNone,   // A row per token. Only this can be resumed.
  kFirst,  // The [CLS] row, which saves five sixths of the last layer.
  kMean,   // The mean of all rows.
};

struct RunOptions {
  size_t layers = std::numeric_limits<size_t>::max();  // Stop after this many; 0 only embeds.
  Pooling pooling = Pooling::kNone;
};

struct EncoderOptions {
  Precision precision = Precision::kFast;
  size_t threads = 0;                // 0 takes the processors available, up to 8.
  const Kernels* kernels = nullptr;  // Overrides the choice made for `precision`.
  // Fine-tuning to apply while loading, its tensors named as in `BertModel`. A pair "X.lora_a"
  // [rank, inputs] and "X.lora_b" [outputs, rank] adds B·A to "X.weight", where X is such as
  // "encoder.layer.5.output.dense". A bias or a layer norm's tensor replaces the original. Other
  // tensors, such as a head's, are ignored.
  const Safetensors* adapter = nullptr;
};

// Immutable and safe to use from several threads; copies share their weights. Sequences are packed
// without padding, and a sequence's result does not depend on the others. No thread outlives a
// call.
class Encoder {
 public:
  // `folder` holds config.json, tokenizer.json and model.safetensors.
  static Result<Encoder> Load(const std::filesystem::path& folder,
                              const EncoderOptions& options = {});

  // One result per sequence, in order. Fails at the deadline, and on a sequence that is empty or
  // longer than `max_tokens()`.
  [[nodiscard]] Result<std::vector<Hidden>> Run(std::span<const Sequence> sequences,
                                                const RunOptions& options,
                                                const Deadline& deadline) const;
  // Carries on from unpooled results, all of the same depth, of this encoder.
  [[nodiscard]] Result<std::vector<Hidden>> Resume(std::span<const Hidden> states,
                                                   const RunOptions& options,
                                                   const Deadline& deadline) const;

  [[nodiscard]] const Tokenizer& tokenizer() const;
  [[nodiscard]] const Safetensors& file() const;  // For reading a head.
  [[nodiscard]] size_t width() const;
  [[nodiscard]] size_t layers() const;
  [[nodiscard]] size_t max_tokens() const;
  [[nodiscard]] size_t threads() const;
  [[nodiscard]] std::string_view arithmetic() const;  // Such as "AVX-512 VNNI int8".

 private:
  std::shared_ptr<const Weights> weights_;
};

}  // namespace discern::model
