#include "engine/services/sightings.h"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/dates.h"
#include "base/strings.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "secrets/known_values.h"
#include "secrets/private_keys.h"

#ifdef __APPLE__
extern "C" char** environ;
#endif

namespace discern::engine {
namespace {

using secrets::Finding;

constexpr size_t kLargestFile = 8 * kMiB;
// Trying every word of a file costs a hash for each.
constexpr size_t kLargestFileTriedByWord = size_t{64} * 1024;
constexpr int kRecordsKept = 2000;
constexpr int kRecordsReadAtStart = 200;

constexpr std::array<store::Literal, 1> kSteps = {R"(
    CREATE TABLE secret_sightings(
      project TEXT NOT NULL, secret TEXT NOT NULL, file TEXT NOT NULL, kind TEXT NOT NULL,
      seen_ms INTEGER NOT NULL, PRIMARY KEY(project, secret, file)) WITHOUT ROWID;
)"};
constexpr store::Schema kSchema = {"secret_sightings", kSteps};

constexpr auto kEnvironmentFiles = std::to_array<std::string_view>(
    {".env", ".env.local", ".env.development", ".env.production", ".envrc", ".dev.vars"});

store::Database* Table(const Call& call) {
  store::Database& state = StateDatabase(call.engine);
  return state.Migrate(kSchema) ? &state : nullptr;
}

// What could be a bare value: each word, whole and after each `=` or `:`.
std::vector<std::string_view> Words(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n\"'`";
  std::vector<std::string_view> words;
  for (size_t begin = text.find_first_not_of(kSeparators); begin != std::string_view::npos;) {
    const size_t end = text.find_first_of(kSeparators, begin);
    const std::string_view word = text.substr(begin, end - begin);
    words.push_back(word);
    words.push_back(word.substr(word.find_first_of("=:") + 1));
    begin = text.find_first_not_of(kSeparators, end);
  }
  return words;
}

// What could be a value with quotes or spaces in it: each string, escapes included, and XML text.
std::vector<std::string_view> Strings(std::string_view text) {
  static const std::array<RE2, 3> patterns = {R"re("((?:[^"\\\n]|\\.)*)")re",
                                              R"('((?:[^'\n]|'')*)')", R"(>([^<\n]+)<)"};
  std::vector<std::string_view> strings;
  for (const RE2& pattern : patterns) {
    re2::StringPiece rest(text.data(), text.size());
    re2::StringPiece found;
    while (RE2::FindAndConsume(&rest, pattern, &found)) {
      strings.emplace_back(found.data(), found.size());
    }
  }
  return strings;
}

}  // namespace

Sightings::Sightings(const Call& call, secrets::Scrubber scrubber)
    : call_(call),
      scrubber_(std::move(scrubber)),
      project_(secrets::Scrubbed::Digest(call.project->root.native())) {}

void Sightings::LearnSurroundings() {
  for (const std::string_view name : kEnvironmentFiles) {
    LearnFromText(Content(call_.project->root / name));
  }
  struct Learnt {};
  const auto learn = [&] {
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view variable = *entry;
      const size_t equals = variable.find('=');
      LearnFromText(variable.substr(equals + 1), variable.substr(0, equals));
    }
    LearnRecorded();
    return std::make_shared<Learnt>();
  };
  std::ignore = call_.engine.services.Get<Learnt>(learn, SecretsScope(call_));
}

void Sightings::LearnFromText(std::string_view text, std::string_view name) {
  for (const Finding& finding : scrubber_.Detect(text, name)) {
    scrubber_.Learn(finding.In(text), finding.kind);
  }
}

void Sightings::LearnRecorded() {
  store::Database* table = Table(call_);
  if (table == nullptr) return;
  std::map<Path, KindById> wanted_by_file;
  std::ignore = table->Query(
      "SELECT file, secret, kind FROM secret_sightings WHERE project = ?"
      " ORDER BY seen_ms DESC LIMIT ?",
      {project_, kRecordsReadAtStart}, [&](const store::Row& row) {
        wanted_by_file[row.Text(0)].emplace(row.Text(1), row.Text(2));
      });
  for (auto& [file, wanted] : wanted_by_file) LearnWanted(file, std::move(wanted));
}

void Sightings::LearnWanted(const Path& file, KindById wanted) {
  std::erase_if(wanted, [&](const auto& entry) { return scrubber_.known().ValueOf(entry.first); });
  if (wanted.empty()) return;
  const auto consider = [&](std::string_view candidate) {
    if (wanted.empty()) return;
    if (const auto found = wanted.extract(scrubber_.IdOf(candidate).str())) {
      scrubber_.Learn(candidate, found.mapped());
    }
  };
  const std::string& text = Content(file);
  for (const Finding& finding : scrubber_.Detect(text)) {
    consider(finding.In(text));
    std::ranges::for_each(secrets::PrivateKeyLines(finding.In(text)), consider);
  }
  if (!wanted.empty() && text.size() <= kLargestFileTriedByWord) {
    std::ranges::for_each(Words(text), consider);
    std::ranges::for_each(Strings(text), consider);
  }
}

void Sightings::Recover(std::string_view id, std::string_view kind, std::span<const Path> files) {
  if (scrubber_.known().ValueOf(id)) return;
  std::vector<Path> candidates(files.begin(), files.end());
  if (store::Database* table = Table(call_)) {
    std::ignore = table->Query("SELECT file FROM secret_sightings WHERE project = ? AND secret = ?",
                               {project_, scrubber_.Scrub(id)}, [&](const store::Row& row) {
                                 candidates.emplace_back(row.Text(0));
                               });
  }
  for (const Path& file : candidates) LearnWanted(file, {{std::string(id), std::string(kind)}});
}

void Sightings::Record(std::span<const Sighting> sightings) {
  store::Database* table = sightings.empty() ? nullptr : Table(call_);
  if (table == nullptr) return;
  std::ignore = table->Transaction([&]() -> Status {
    int64_t added = 0;
    for (const Sighting& sighting : sightings) {
      DISCERN_ASSIGN(const int64_t changed,
                     table->Execute("INSERT OR IGNORE INTO secret_sightings VALUES(?, ?, ?, ?, ?)",
                                    {project_, scrubber_.IdOf(sighting.value),
                                     scrubber_.Scrub(sighting.file.native()),
                                     scrubber_.Scrub(sighting.kind), NowMs()}));
      added += changed;
    }
    if (added == 0) return {};
    DISCERN_TRY(
        table->Execute("DELETE FROM secret_sightings WHERE project = ?1 AND (secret, file) IN ("
                       "SELECT secret, file FROM secret_sightings WHERE project = ?1"
                       " ORDER BY seen_ms DESC LIMIT -1 OFFSET ?2)",
                       {project_, kRecordsKept}));
    return {};
  });
}

bool Sightings::IsOnRecord(std::string_view value, const Path& file) const {
  store::Database* table = Table(call_);
  return table != nullptr &&
         table->QueryInteger(
                  "SELECT 1 FROM secret_sightings WHERE project = ? AND secret = ? AND file = ?",
                  {project_, scrubber_.IdOf(value), scrubber_.Scrub(file.native())})
                 .value_or(0) != 0;
}

const std::string& Sightings::Content(const Path& file) {
  const auto [entry, is_new] = contents_.try_emplace(file);
  std::error_code error;
  if (is_new && std::filesystem::is_regular_file(file, error)) {
    entry->second = ReadFile(file, kLargestFile).value_or("");
  }
  return entry->second;
}

}  // namespace discern::engine
