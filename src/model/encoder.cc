#include "model/encoder.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/parallel.h"
#include "model/forward.h"
#include "model/weights.h"

namespace discern::model {
namespace {

// A batch is large enough to repay reading the weights, and small enough to stay in the cache.
constexpr size_t kMaxBatchRows = 216;
constexpr size_t kMinBatchRows = 48;

// Hands out sequences in batches, longest first. Batches shrink towards the end, so that the
// threads finish together.
class BatchQueue {
 public:
  BatchQueue(std::vector<size_t> rows, size_t threads)
      : rows_(std::move(rows)),
        order_(rows_.size()),
        threads_(threads),
        rows_left_(std::reduce(rows_.begin(), rows_.end())) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(), [this](size_t i) { return rows_[i]; });
  }

  // The indexes of the next batch; empty at the end.
  std::span<const size_t> Take() {
    const std::scoped_lock lock(mutex_);
    const size_t limit = std::clamp(rows_left_ / (2 * threads_), kMinBatchRows, kMaxBatchRows);
    const size_t first = next_;
    size_t taken = 0;
    while (next_ < order_.size() && (taken == 0 || taken + rows_[order_[next_]] <= limit)) {
      taken += rows_[order_[next_++]];
    }
    rows_left_ -= taken;
    return std::span(order_).subspan(first, next_ - first);
  }

 private:
  std::vector<size_t> rows_;
  std::vector<size_t> order_;
  size_t threads_;
  std::mutex mutex_;  // Guards the members below.
  size_t rows_left_;
  size_t next_ = 0;
};

Status RunLayers(const Weights& weights, size_t from, size_t to, Pooling pooling,
                 const Deadline& deadline, ForwardPass& pass) {
  for (size_t layer = from; layer < to; ++layer) {
    DISCERN_TRY(deadline.Check("running the model"));
    if (layer + 1 == to && pooling == Pooling::kFirst) {
      pass.RunLayerForFirstRows(weights.layers[layer]);
    } else {
      pass.RunLayer(weights.layers[layer]);
    }
  }
  return {};
}

template <typename Input>
Result<std::vector<Hidden>> RunBatches(const Weights& weights, std::span<const Input> inputs,
                                       std::vector<size_t> rows, size_t from,
                                       const RunOptions& options, const Deadline& deadline) {
  const size_t to = std::clamp(options.layers, from, weights.layers.size());
  const size_t threads = std::min(weights.threads, inputs.size());
  BatchQueue queue(std::move(rows), threads);
  std::vector<Hidden> results(inputs.size());
  std::vector<Status> statuses(threads);
  ParallelFor(threads, threads, [&](size_t thread) {
    ForwardPass pass(weights);
    for (auto batch = queue.Take(); !batch.empty(); batch = queue.Take()) {
      pass.Clear();
      for (const size_t index : batch) pass.Add(inputs[index]);
      statuses[thread] = RunLayers(weights, from, to, options.pooling, deadline, pass);
      if (!statuses[thread]) return;
      for (size_t i = 0; i < batch.size(); ++i) {
        results[batch[i]] = {.layers = to, .values = pass.Pool(i, options.pooling)};
      }
    }
  });
  for (const Status& status : statuses) DISCERN_TRY(status);
  // Layer norm spreads a value that is not finite over its whole row.
  if (!std::ranges::all_of(results, [](const Hidden& h) { return std::isfinite(h.values[0]); })) {
    return weights.file.Damaged("it gives results that are not numbers");
  }
  return results;
}

}  // namespace

Result<Encoder> Encoder::Load(const std::filesystem::path& folder, const EncoderOptions& options) {
  DISCERN_ASSIGN(Weights weights, LoadWeights(folder, options));
  Encoder encoder;
  encoder.weights_ = std::make_shared<const Weights>(std::move(weights));
  return encoder;
}

Result<std::vector<Hidden>> Encoder::Run(std::span<const Sequence> sequences,
                                         const RunOptions& options,
                                         const Deadline& deadline) const {
  const auto known = [this](TokenId id) { return static_cast<size_t>(id) < tokenizer().size(); };
  std::vector<size_t> rows;
  for (const Sequence& sequence : sequences) {
    if (sequence.ids.empty() || sequence.ids.size() > max_tokens() ||
        !std::ranges::all_of(sequence.ids, known)) {
      return Fail(ErrorCode::kInvalid, "the model takes 1 to {} tokens of its own vocabulary",
                  max_tokens());
    }
    rows.push_back(sequence.ids.size());
  }
  return RunBatches(*weights_, sequences, std::move(rows), 0, options, deadline);
}

Result<std::vector<Hidden>> Encoder::Resume(std::span<const Hidden> states,
                                            const RunOptions& options,
                                            const Deadline& deadline) const {
  const size_t from = states.empty() ? 0 : states.front().layers;
  std::vector<size_t> rows;
  for (const Hidden& state : states) {
    if (state.layers != from || from > layers() || state.values.empty() ||
        state.values.size() % width() != 0) {
      return Fail(ErrorCode::kInvalid, "only this model's states, of one depth, can be resumed");
    }
    rows.push_back(state.values.size() / width());
  }
  return RunBatches(*weights_, states, std::move(rows), from, options, deadline);
}

const Tokenizer& Encoder::tokenizer() const { return weights_->tokenizer; }
const Safetensors& Encoder::file() const { return weights_->file; }
size_t Encoder::width() const { return weights_->width; }
size_t Encoder::threads() const { return weights_->threads; }
size_t Encoder::layers() const { return weights_->layers.size(); }
size_t Encoder::max_tokens() const { return weights_->max_tokens; }
std::string_view Encoder::arithmetic() const { return weights_->kernels->name; }

}  // namespace discern::model
