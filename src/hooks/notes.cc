#include "hooks/notes.h"

#include <array>

#include "base/dates.h"
#include "engine/services/store.h"

namespace discern::hooks {
namespace {

using secrets::Literal;
using secrets::Scrubbed;

constexpr Milliseconds kKeptFor = std::chrono::days(30);

constexpr std::array<Literal, 1> kSteps = {R"(
  CREATE TABLE hook_notes(conversation TEXT, kind TEXT, key TEXT, text TEXT NOT NULL,
                          time INTEGER NOT NULL, PRIMARY KEY(conversation, kind, key)))"};
constexpr store::Schema kSchema = {"hook_notes", kSteps};

Result<store::Database*> Table(engine::Engine& engine) {
  store::Database& state = engine::StateDatabase(engine);
  DISCERN_TRY(state.Migrate(kSchema));
  return &state;
}

Status Execute(engine::Engine& engine, Literal sql, store::Database::Parameters parameters) {
  DISCERN_ASSIGN(store::Database * table, Table(engine));
  DISCERN_TRY(table->Execute(sql, parameters));
  return {};
}

std::optional<std::string> QueryText(engine::Engine& engine, Literal sql,
                                     store::Database::Parameters parameters) {
  std::optional<std::string> text;
  const auto table = Table(engine);
  const auto keep = [&](const store::Row& row) { text = row.Text(0); };
  return table && (*table)->Query(sql, parameters, keep) ? text : std::nullopt;
}

}  // namespace

Notes::Notes(const engine::Call& call)
    : engine_(call.engine), conversation_(Scrubbed::Digest(call.session)) {}

Status Notes::Set(Literal kind, const Scrubbed& text, std::string_view key) {
  return Execute(engine_, "REPLACE INTO hook_notes VALUES(?, ?, ?, ?, ?)",
                 {conversation_, kind, Scrubbed::Digest(key), text, NowMs()});
}

std::optional<std::string> Notes::Get(Literal kind, std::string_view key) {
  return QueryText(engine_,
                   "SELECT text FROM hook_notes WHERE conversation = ? AND kind = ? AND key = ?",
                   {conversation_, kind, Scrubbed::Digest(key)});
}

std::optional<std::string> Notes::Take(Literal kind, std::string_view key) {
  return QueryText(
      engine_,
      "DELETE FROM hook_notes WHERE conversation = ? AND kind = ? AND key = ? RETURNING text",
      {conversation_, kind, Scrubbed::Digest(key)});
}

Result<bool> Notes::HasAny(Literal kind) {
  DISCERN_ASSIGN(store::Database * table, Table(engine_));
  DISCERN_ASSIGN(const int64_t found,
                 table->QueryInteger("SELECT 1 FROM hook_notes WHERE conversation = ? AND kind = ?",
                                     {conversation_, kind}));
  return found != 0;
}

Status Notes::Clear(Literal kind) {
  return Execute(engine_, "DELETE FROM hook_notes WHERE conversation = ? AND kind = ?",
                 {conversation_, kind});
}

Status Notes::ForgetOld() {
  return Execute(engine_, "DELETE FROM hook_notes WHERE time < ?", {NowMs() - kKeptFor.count()});
}

}  // namespace discern::hooks
