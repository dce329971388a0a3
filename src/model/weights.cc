#include "model/weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "base/files.h"
#include "base/json.h"
#include "base/parallel.h"
#include "model/damage.h"

namespace discern::model {
namespace {

constexpr size_t kMaxThreads = 8;  // A call rarely has enough sequences for more.
constexpr int64_t kMaxDimension = 16384;

// Reads a model's tensors, as changed by an adapter when there is one.
class TensorReader {
 public:
  TensorReader(const Weights& weights, const Safetensors* adapter)
      : weights_(weights),
        adapter_(adapter),
        prefix_(weights.distance_buckets > 0 ? "deberta." : "bert.") {
    if (weights.file.Find(prefix_ + "embeddings.LayerNorm.weight") == nullptr) prefix_.clear();
  }

  [[nodiscard]] Result<const Tensor*> Embeddings(std::string_view kind, size_t rows) const {
    return weights_.file.Get(fmt::format("{}embeddings.{}.weight", prefix_, kind),
                             {rows, weights_.width});
  }

  [[nodiscard]] Result<LayerNorm> ReadNorm(const std::string& name) const {
    LayerNorm norm{.epsilon = weights_.epsilon};
    DISCERN_ASSIGN(norm.gain, Vector(name + ".weight", weights_.width));
    DISCERN_ASSIGN(norm.bias, Vector(name + ".bias", weights_.width));
    return norm;
  }

  // DeBERTa's embeddings of distance, normalized and ready to be projected.
  [[nodiscard]] Result<RoundedRows> ReadDistances() const {
    const size_t count = 2 * weights_.distance_buckets;
    DISCERN_ASSIGN(auto rows, weights_.file.Floats(prefix_ + "encoder.rel_embeddings.weight",
                                                   {count, weights_.width}));
    DISCERN_ASSIGN(const LayerNorm norm, ReadNorm("encoder.LayerNorm"));
    weights_.kernels->normalize(norm, count, rows.data());
    RoundedRows rounded;
    weights_.kernels->round(rows.data(), count, weights_.width, rounded);
    return rounded;
  }

  [[nodiscard]] Result<Layer> ReadLayer(size_t index) const {
    const std::string name = fmt::format("encoder.layer.{}.", index);
    const size_t width = weights_.width;
    const size_t inner = weights_.inner_width;
    Layer layer{.projections = {.inputs = width, .outputs = 3 * width},
                .attention_output = {.inputs = width, .outputs = width},
                .expansion = {.inputs = width, .outputs = inner},
                .contraction = {.inputs = inner, .outputs = width}};
    // DeBERTa has outliers here that would make 8-bit logits ten times less exact.
    layer.contraction.rotated = weights_.distance_buckets > 0;
    for (const char* part : {"query", "key", "value"}) {
      const char* suffix = weights_.distance_buckets > 0 ? "_proj" : "";
      DISCERN_TRY(Pack(name + "attention.self." + part + suffix, width, layer.projections));
    }
    DISCERN_TRY(Pack(name + "attention.output.dense", width, layer.attention_output));
    DISCERN_TRY(Pack(name + "intermediate.dense", inner, layer.expansion));
    DISCERN_TRY(Pack(name + "output.dense", width, layer.contraction));
    DISCERN_ASSIGN(layer.attention_norm, ReadNorm(name + "attention.output.LayerNorm"));
    DISCERN_ASSIGN(layer.output_norm, ReadNorm(name + "output.LayerNorm"));
    return layer;
  }

 private:
  [[nodiscard]] bool Adapts(const std::string& name) const {
    return adapter_ != nullptr && adapter_->Find(name) != nullptr;
  }

  [[nodiscard]] Result<std::vector<float>> Vector(const std::string& name, size_t size) const {
    if (Adapts(name)) return adapter_->Floats(name, {size});
    return weights_.file.Floats(prefix_ + name, {size});
  }

  // Appends a linear layer's outputs to `matrix`, a cache-sized block at a time.
  Status Pack(const std::string& name, size_t outputs, PackedMatrix& matrix) const {
    const size_t inputs = matrix.inputs;
    DISCERN_ASSIGN(const Tensor* tensor,
                   weights_.file.Get(prefix_ + name + ".weight", {outputs, inputs}));
    DISCERN_ASSIGN(const auto bias, Vector(name + ".bias", outputs));
    matrix.bias.insert(matrix.bias.end(), bias.begin(), bias.end());
    std::vector<float> down;
    std::vector<float> up;
    if (Adapts(name + ".lora_a")) {
      DISCERN_ASSIGN(down, adapter_->Floats(name + ".lora_a", {0, inputs}));
      DISCERN_ASSIGN(up, adapter_->Floats(name + ".lora_b", {outputs, down.size() / inputs}));
    }
    const size_t rank = down.size() / inputs;
    AlignedVector<float> block(kWidthMultiple * inputs);
    for (size_t first = 0; first < outputs; first += kWidthMultiple) {
      tensor->Read(first * inputs, block);
      if (rank > 0) {
        weights_.kernels->add_product(&up[first * rank], down.data(), rank, inputs, block.data());
      }
      if (matrix.rotated) weights_.kernels->rotate(block.data(), kWidthMultiple, inputs);
      weights_.kernels->pack(block.data(), matrix);
    }
    weights_.file.Release(*tensor);
    return {};
  }

  const Weights& weights_;
  const Safetensors* adapter_;
  std::string prefix_;
};

bool IsDebertaV3(const JsonObject& config) {
  return GetString(config, "model_type") == "deberta-v2" &&
         GetBool(config, "relative_attention") == true &&
         GetBool(config, "share_att_key") == true &&
         GetBool(config, "position_biased_input") == false &&
         GetString(config, "norm_rel_ebd") == "layer_norm" &&
         GetArray(config, "pos_att_type").size() == 2;
}

// Near distances have a bucket each; far ones share buckets on a logarithmic scale.
std::vector<uint16_t> BucketsByDistance(const Weights& weights) {
  const auto span = static_cast<int>(weights.distance_buckets);
  const auto furthest = static_cast<int>(weights.max_tokens) - 1;
  const int exact = span / 2;
  const auto scaled = [exact](int distance) {
    return std::log(static_cast<double>(distance) / exact);
  };
  std::vector<uint16_t> buckets;
  for (int distance = -furthest; distance <= furthest; ++distance) {
    int steps = std::abs(distance);
    if (steps > exact)
      steps = exact + static_cast<int>(std::ceil(scaled(steps) / scaled(furthest) * (exact - 1)));
    buckets.push_back(static_cast<uint16_t>(span + (distance < 0 ? -steps : steps)));
  }
  return buckets;
}

// The reference projects the distances on every call; they depend on the weights alone.
RelativePositions ProjectDistances(const Weights& weights, const Layer& layer,
                                   const RoundedRows& distances) {
  const size_t width = weights.width;
  AlignedVector<float> projected((distances.count + kSpareRows) * 3 * width);
  weights.kernels->multiply(distances, layer.projections, Finish::kStore, projected.data());
  const size_t stride = distances.count + kHeadMultiple;
  RelativePositions relative{.buckets = BucketsByDistance(weights),
                             .stride = stride,
                             .queries = AlignedVector<float>(width * stride),
                             .keys = AlignedVector<float>(width * stride)};
  for (size_t bucket = 0; bucket < distances.count; ++bucket) {
    for (size_t i = 0; i < width; ++i) {
      relative.queries[i * stride + bucket] = projected[bucket * 3 * width + i];
      relative.keys[i * stride + bucket] = projected[(bucket * 3 + 1) * width + i];
    }
  }
  return relative;
}

Status ReadConfig(const Path& path, Weights& weights) {
  DISCERN_ASSIGN(const std::string text, ReadFile(path, kMiB));
  const auto config = ParseJsonObject(text);
  if (!config) return DamagedFile(path.string(), "it is not a JSON object");
  const auto size = [&config](std::string_view key) {
    const int64_t value = GetInteger(*config, key).value_or(0);
    return static_cast<size_t>(value > 0 && value <= kMaxDimension ? value : 0);
  };
  weights.width = size("hidden_size");
  weights.inner_width = size("intermediate_size");
  weights.heads = size("num_attention_heads");
  weights.layers.resize(size("num_hidden_layers"));
  weights.epsilon = static_cast<float>(GetNumber(*config, "layer_norm_eps").value_or(1e-12));
  weights.max_tokens = size("max_position_embeddings");
  const bool is_bert =
      GetString(*config, "model_type") == "bert" &&
      GetString(*config, "position_embedding_type").value_or("absolute") == "absolute";
  if (IsDebertaV3(*config)) weights.distance_buckets = size("position_buckets");
  const auto is_multiple = [](size_t value, size_t of) {
    return value > 0 && of > 0 && value % of == 0;
  };
  if ((!is_bert && weights.distance_buckets == 0) || GetString(*config, "hidden_act") != "gelu" ||
      weights.max_tokens <= weights.distance_buckets ||
      !is_multiple(weights.width, kWidthMultiple) ||
      !is_multiple(weights.inner_width, kWidthMultiple) ||
      !is_multiple(weights.width, weights.heads * kHeadMultiple)) {
    return Fail(ErrorCode::kInvalid,
                "{} is not supported: it must be a BERT or DeBERTa-v3 with GELU, with "
                "widths in multiples of {} and heads in multiples of {}",
                path.string(), kWidthMultiple, kHeadMultiple);
  }
  return {};
}

// Runs the tasks side by side and returns the first failure.
Status RunAll(size_t count, size_t threads, const std::function<Status(size_t)>& task) {
  std::vector<Status> statuses(count);
  ParallelFor(count, threads, [&](size_t i) { statuses[i] = task(i); });
  for (const Status& status : statuses) DISCERN_TRY(status);
  return {};
}

}  // namespace

Result<Weights> LoadWeights(const Path& folder, const EncoderOptions& options) {
  Weights weights;
  weights.threads = options.threads > 0 ? options.threads : std::min(ProcessorCount(), kMaxThreads);
  weights.kernels =
      options.kernels != nullptr ? options.kernels : AvailableKernels(options.precision).front();
  DISCERN_TRY(ReadConfig(folder / "config.json", weights));
  DISCERN_ASSIGN(weights.file, Safetensors::Open(folder / "model.safetensors"));

  const TensorReader reader(weights, options.adapter);
  DISCERN_ASSIGN(weights.words, reader.Embeddings("word_embeddings", 0));
  RoundedRows distances;
  if (weights.distance_buckets > 0) {
    DISCERN_ASSIGN(distances, reader.ReadDistances());
  } else {
    DISCERN_ASSIGN(weights.positions, reader.Embeddings("position_embeddings", weights.max_tokens));
    DISCERN_ASSIGN(weights.types, reader.Embeddings("token_type_embeddings", 2));
  }
  DISCERN_ASSIGN(weights.embedding_norm, reader.ReadNorm("embeddings.LayerNorm"));
  DISCERN_TRY(RunAll(1 + weights.layers.size(), weights.threads, [&](size_t task) -> Status {
    if (task == 0) {
      DISCERN_ASSIGN(weights.tokenizer, Tokenizer::Load(folder / "tokenizer.json"));
    } else {
      Layer& layer = weights.layers[task - 1];
      DISCERN_ASSIGN(layer, reader.ReadLayer(task - 1));
      if (distances.count > 0) layer.relative = ProjectDistances(weights, layer, distances);
    }
    return {};
  }));
  if (weights.tokenizer.size() > weights.words->shape[0]) {
    return weights.file.Damaged("it has fewer embeddings than the tokenizer has tokens");
  }
  return weights;
}

}  // namespace discern::model
