// The models in memory: loaded on first use, fetched when missing, dropped when idle.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <typeindex>

#include "base/deadline.h"
#include "base/result.h"
#include "model/encoder.h"
#include "model/hub.h"

namespace discern::model {

enum class WhenMissing : uint8_t {
  kWait,        // Download it now.
  kBackground,  // Start downloading it, with the other default models, and fail meanwhile.
  kFail,        // For a process too short-lived to download anything.
};

// Who is asking for a model.
struct Borrower {
  WhenMissing when_missing = WhenMissing::kWait;
  Deadline deadline;
  std::function<void(std::string_view message)> notify = [](std::string_view) {};
  std::function<void(std::string_view activity, size_t done, size_t total)> progress =
      [](std::string_view, size_t, size_t) {};
};

struct ShelfOptions {
  HubOptions hub;
  EncoderOptions encoder;
  Milliseconds idle = std::chrono::minutes(10);
  // How long a failed download is reported again instead of being tried again.
  Milliseconds retry_after = std::chrono::minutes(5);
};

// Safe to use from several threads. Uses no CPU while idle.
class Shelf {
 public:
  // Makes a `Model` from its folder, whose files have been verified.
  template <typename Model>
  using Loader = std::function<Result<Model>(const Path& folder, const EncoderOptions& options)>;

  explicit Shelf(ShelfOptions options) : options_(std::move(options)), hub_(options_.hub) {}

  // The one `Model` made from `spec`. Hold it for a call and no longer, or it cannot be unloaded.
  // Fails with kUnavailable, giving the reason, while the files are not on disk: the caller should
  // do without. Fails with kCorrupt when they are damaged, which the user must be told.
  template <typename Model>
  Result<std::shared_ptr<const Model>> Get(const ModelSpec& spec, const Borrower& borrower,
                                           const Loader<Model>& load) {
    DISCERN_ASSIGN(auto model, GetErased(spec, typeid(Model), borrower, [&]() -> Result<Erased> {
                     DISCERN_ASSIGN(Model loaded, load(hub_.Folder(spec), options_.encoder));
                     return std::make_shared<const Model>(std::move(loaded));
                   }));
    return std::static_pointer_cast<const Model>(std::move(model));
  }

  // Downloads what is missing or damaged now, even if that has just failed.
  Status Pull(const ModelSpec& spec, const Borrower& borrower);

  struct State {
    std::string_view name;  // "loaded", "on disk", "downloading" or "missing".
    std::string problem;    // Why the last download failed, if it did.
  };
  [[nodiscard]] State StateOf(const ModelSpec& spec) const;
  [[nodiscard]] const Hub& hub() const { return hub_; }
  // What encoders compute with on this processor, such as "AVX-512 VNNI int8".
  [[nodiscard]] std::string_view Arithmetic() const;

 private:
  using Erased = std::shared_ptr<const void>;

  struct Slot {
    std::mutex loading;  // Held while loading, so that other models are not held up.
    Erased model;
    Clock::time_point last_used;
  };
  struct Fetch {
    bool running = false;
    std::optional<Error> failure;
    Clock::time_point failed_at;
  };

  Result<Erased> GetErased(const ModelSpec& spec, std::type_index type, const Borrower& borrower,
                           const std::function<Result<Erased>()>& load);
  Status Obtain(const ModelSpec& spec, const Borrower& borrower);
  // Needs `mutex_`. Returns the bytes that it will fetch.
  uint64_t StartDownloads(const ModelSpec& wanted);
  void UnloadIdle(const std::stop_token& stop);

  const ShelfOptions options_;
  const Hub hub_;

  mutable std::mutex mutex_;  // Guards everything below but `Slot::loading`.
  std::condition_variable_any loaded_;
  std::map<std::pair<std::string, std::type_index>, Slot> slots_;
  std::map<std::string, Fetch> fetches_;
  bool announced_ = false;
  // Last, so that they are stopped before anything that they use is destroyed.
  std::jthread unloader_;
  std::map<std::string, std::jthread> downloaders_;
};

}  // namespace discern::model
