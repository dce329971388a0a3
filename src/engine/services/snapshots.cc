#include "engine/services/snapshots.h"

#include <array>

#include "engine/services/documents.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"

namespace discern::engine {
namespace {

constexpr std::array<secrets::Literal, 1> kSteps = {
    "CREATE TABLE snapshots(name TEXT PRIMARY KEY, original TEXT NOT NULL, taken INTEGER NOT "
    "NULL)"};
constexpr store::Schema kSchema = {"snapshots", kSteps};

constexpr Milliseconds kLifetime = std::chrono::hours(1);

secrets::Scrubbed KeyOf(const Call& call, std::string_view name) {
  return secrets::Scrubbed::Digest(fmt::format("{}\n{}\n{}\n{}", call.project->root.native(),
                                               static_cast<unsigned>(call.via), call.session,
                                               name));
}

}  // namespace

Result<Snapshot> RecallSnapshot(const Call& call, std::string_view id) {
  DISCERN_ASSIGN(store::RecalledOriginal original, OriginalsOf(call.engine).Get(id));
  return Snapshot{std::string(id),
                  {std::move(original.source), std::move(original.title), std::move(original.text),
                   ParseDay(original.published)}};
}

Result<Snapshot> TakeSnapshot(Call& call, std::string_view name, const search::Document& document) {
  const search::Document* only = &document;
  DISCERN_ASSIGN(const std::vector<std::string> ids, KeepOriginals(call, {&only, 1}));
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  store::Database& state = StateDatabase(call.engine);
  DISCERN_TRY(state.Migrate(kSchema));
  DISCERN_TRY(state.Transaction([&]() -> Status {
    DISCERN_TRY(
        state.Execute("DELETE FROM snapshots WHERE taken < ?", {NowMs() - kLifetime.count()}));
    DISCERN_TRY(state.Execute("REPLACE INTO snapshots VALUES(?, ?, ?)",
                              {KeyOf(call, name), scrubber.Scrub(ids.front()), NowMs()}));
    return {};
  }));
  return RecallSnapshot(call, ids.front());
}

std::optional<Snapshot> FindSnapshot(const Call& call, std::string_view name) {
  store::Database& state = StateDatabase(call.engine);
  std::string id;
  const bool found = state.Migrate(kSchema) &&
                     state.Query("SELECT original FROM snapshots WHERE name = ? AND taken >= ?",
                                 {KeyOf(call, name), NowMs() - kLifetime.count()},
                                 [&](const store::Row& row) { id = row.Text(0); });
  if (!found || id.empty()) return std::nullopt;
  auto snapshot = RecallSnapshot(call, id);
  return snapshot ? std::optional(*std::move(snapshot)) : std::nullopt;
}

void ForgetSnapshot(const Call& call, std::string_view name) {
  store::Database& state = StateDatabase(call.engine);
  if (!state.Migrate(kSchema)) return;
  std::ignore = state.Execute("DELETE FROM snapshots WHERE name = ?", {KeyOf(call, name)});
}

}  // namespace discern::engine
