#include "engine/services/models.h"

namespace discern::engine {
namespace {

Result<model::ShelfOptions> ReadOptions(const JsonObject& settings) {
  model::ShelfOptions options{.hub = model::HubOptions::FromEnvironment()};
  options.hub.receipts = CacheFolder() / "verified-models";
  options.hub.folder = ExpandHome(GetString(settings, "folder").value_or(""));
  if (!options.hub.folder.empty() && options.hub.folder.is_relative()) {
    return Fail(ErrorCode::kInvalid, "models.folder must be an absolute path, or start with ~");
  }
  if (GetBool(settings, "download") == false) {
    options.hub.offline_because = "models.download is false";
  }
  if (GetString(settings, "precision") == "accurate") {
    options.encoder.precision = model::Precision::kAccurate;
  }
  options.encoder.threads = static_cast<size_t>(GetInteger(settings, "threads").value_or(0));
  options.idle = std::chrono::seconds(GetInteger(settings, "idleSeconds").value());
  return options;
}

}  // namespace

Result<std::shared_ptr<model::Shelf>> ModelShelf(const Call& call) {
  const JsonObject& settings = call.config().Section("models");
  return call.engine.services.Get<model::Shelf>(
      [&]() -> Result<std::shared_ptr<model::Shelf>> {
        DISCERN_ASSIGN(model::ShelfOptions options, ReadOptions(settings));
        return std::make_shared<model::Shelf>(std::move(options));
      },
      ToJson(settings));
}

model::Borrower BorrowerFor(const Call& call) {
  model::Borrower borrower{.when_missing = model::WhenMissing::kBackground,
                           .deadline = call.deadline,
                           .notify = call.notify,
                           .progress = call.progress};
  if (call.via == kCli) borrower.when_missing = model::WhenMissing::kWait;
  if (call.via == kHook) borrower.when_missing = model::WhenMissing::kFail;
  return borrower;
}

}  // namespace discern::engine
