#include "store/originals.h"

#include <array>
#include <charconv>

#include "base/dates.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::store {
namespace {

constexpr size_t kIdDigits = 12;
constexpr int64_t kPruneEveryMs = int64_t{60} * 60 * 1000;
// The rows that only name an expired source are small, but not free.
constexpr int64_t kMaxExpiredRows = 50'000;

// Texts have a table of their own, so that marking one as used does not write it again.
constexpr std::array<Literal, 1> kSteps = {R"(
    CREATE TABLE originals(
      id INTEGER PRIMARY KEY, source TEXT NOT NULL, bytes INTEGER NOT NULL,
      used_ms INTEGER NOT NULL);
    CREATE TABLE original_texts(
      id INTEGER PRIMARY KEY, title TEXT NOT NULL, published TEXT NOT NULL, details TEXT NOT NULL,
      text BLOB NOT NULL);
    CREATE TABLE original_conversations(id TEXT PRIMARY KEY, used_ms INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE original_pins(
      conversation TEXT NOT NULL REFERENCES original_conversations ON DELETE CASCADE,
      original INTEGER NOT NULL, PRIMARY KEY(conversation, original)) WITHOUT ROWID;
    CREATE TABLE original_upkeep(added_bytes INTEGER NOT NULL, pruned_ms INTEGER NOT NULL);
    INSERT INTO original_upkeep VALUES(0, 0);
)"};
constexpr Schema kSchema = {"originals", kSteps};

// The id as a row's key; -1, which no row has, if it is malformed.
int64_t KeyOf(std::string_view id) {
  int64_t key = -1;
  const char* end = id.data() + id.size();
  return id.size() == kIdDigits && std::from_chars(id.data(), end, key, 16).ptr == end ? key : -1;
}

}  // namespace

Scrubbed Originals::IdOf(const Original& original) {
  return Scrubbed::Digest(original.source.str() + Scrubbed::Digest(original.text.view()).str(),
                          kIdDigits);
}

Result<int64_t> Originals::Insert(const Original& original, const Scrubbed& id, int64_t now) {
  const int64_t key = KeyOf(id.view());
  DISCERN_ASSIGN(
      const int64_t present,
      state_.Execute("UPDATE originals SET used_ms = ? WHERE id = ? AND bytes > 0", {now, key}));
  if (present > 0) {
    DISCERN_TRY(
        state_.Execute("UPDATE original_texts SET title = ?1, published = ?2, details = ?3"
                       " WHERE id = ?4 AND (title, published, details) != (?1, ?2, ?3)",
                       {original.title, original.published, original.details, key}));
    return 0;
  }
  DISCERN_ASSIGN(const int64_t bytes,
                 state_.QueryInteger("REPLACE INTO original_texts VALUES(?, ?, ?, ?, ?)"
                                     " RETURNING length(text) + length(title) + length(details)",
                                     {key, original.title, original.published, original.details,
                                      Parameter::Compressed(original.text)}));
  DISCERN_TRY(state_.Execute("REPLACE INTO originals VALUES(?, ?, ?, ?)",
                             {key, original.source, bytes, now}));
  return bytes;
}

Status Originals::Put(std::span<const Original> originals, std::string_view conversation) {
  if (originals.empty()) return {};
  DISCERN_TRY(state_.Migrate(kSchema));
  const int64_t now = NowMs();
  const Scrubbed conversation_key = Scrubbed::Digest(conversation);
  return state_.Transaction([&]() -> Status {
    // Before the new texts go in, so that no reply cites an id that has already expired.
    DISCERN_ASSIGN(
        const int64_t is_due,
        state_.QueryInteger("SELECT added_bytes > ? OR pruned_ms < ? FROM original_upkeep",
                            {limits_.max_bytes / 16, now - kPruneEveryMs}));
    if (!conversation.empty()) DISCERN_TRY(Touch(conversation));
    if (is_due != 0) DISCERN_TRY(Prune());
    int64_t added = 0;
    for (const Original& original : originals) {
      const Scrubbed id = IdOf(original);
      DISCERN_ASSIGN(const int64_t bytes, Insert(original, id, now));
      added += bytes;
      if (conversation.empty()) continue;
      DISCERN_TRY(state_.Execute("INSERT OR IGNORE INTO original_pins VALUES(?, ?)",
                                 {conversation_key, KeyOf(id.view())}));
    }
    DISCERN_TRY(
        state_.Execute("UPDATE original_upkeep SET added_bytes = added_bytes + ?", {added}));
    return {};
  });
}

Result<RecalledOriginal> Originals::Get(std::string_view id) {
  DISCERN_TRY(state_.Migrate(kSchema));
  const int64_t key = KeyOf(Trim(id));
  Result<RecalledOriginal> found =
      Fail(ErrorCode::kNotFound,
           "no text has the id \"{}\"; copy the id exactly as the reply gave it", OneLine(id, 40));
  DISCERN_TRY(state_.Query(
      "SELECT source, title, published, details, text"
      " FROM originals LEFT JOIN original_texts USING(id) WHERE id = ?",
      {key}, [&](const Row& row) {
        Result<std::string> text = row.Decompressed(4);
        if (row.IsNull(4) || !text) {
          found = Fail(ErrorCode::kNotFound, "the text with id {} {}; get it again from {}",
                       Trim(id), text ? "has expired" : "is damaged", OneLine(row.Text(0), 500));
          return;
        }
        found =
            RecalledOriginal{std::string(row.Text(0)), std::string(row.Text(1)),
                             std::string(row.Text(2)), *std::move(text), std::string(row.Text(3))};
      }));
  // A full or read-only disk is no reason to withhold the text.
  if (found) {
    std::ignore = state_.Execute("UPDATE originals SET used_ms = ? WHERE id = ?", {NowMs(), key});
  }
  return found;
}

Status Originals::Touch(std::string_view conversation) {
  DISCERN_TRY(state_.Migrate(kSchema));
  DISCERN_TRY(state_.Execute(
      "INSERT INTO original_conversations VALUES(?1, ?2) ON CONFLICT DO UPDATE SET used_ms = ?2",
      {Scrubbed::Digest(conversation), NowMs()}));
  return {};
}

Status Originals::Release(std::string_view conversation) {
  DISCERN_TRY(state_.Migrate(kSchema));
  DISCERN_TRY(state_.Execute("DELETE FROM original_conversations WHERE id = ?",
                             {Scrubbed::Digest(conversation)}));
  return {};
}

Status Originals::Prune() {
  DISCERN_TRY(state_.Migrate(kSchema));
  const int64_t now = NowMs();
  return state_.Transaction([&]() -> Status {
    DISCERN_TRY(state_.Execute("DELETE FROM original_conversations WHERE used_ms < ?",
                               {now - limits_.conversation_idle.count()}));
    DISCERN_TRY(state_.Execute(R"(
        UPDATE originals SET bytes = 0 WHERE id IN (
          SELECT id FROM (
            SELECT id, used_ms, sum(bytes) OVER (ORDER BY used_ms DESC, id) AS total FROM originals
            WHERE bytes > 0 AND id NOT IN (SELECT original FROM original_pins))
          WHERE total > ? OR used_ms < ?))",
                               {limits_.max_bytes, now - limits_.max_age.count()}));
    DISCERN_TRY(state_.Execute(
        "DELETE FROM original_texts WHERE id IN (SELECT id FROM originals WHERE bytes = 0)"));
    DISCERN_TRY(state_.Execute(
        "DELETE FROM originals WHERE id IN ("
        "SELECT id FROM originals WHERE bytes = 0 ORDER BY used_ms DESC LIMIT -1 OFFSET ?)",
        {kMaxExpiredRows}));
    DISCERN_TRY(state_.Execute("UPDATE original_upkeep SET added_bytes = 0, pruned_ms = ?", {now}));
    return {};
  });
}

}  // namespace discern::store
