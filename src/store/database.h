#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>

#include "base/files.h"
#include "base/result.h"
#include "store/values.h"

namespace discern::store {

enum class Durability : std::uint8_t {
  kState,  // Never discarded: damage is an error that names the file.
  kCache,  // Emptied and rebuilt when damaged.
};

// One feature's tables. Step i takes them from version i to i + 1 and may hold several statements.
// Only ever append steps.
//
//   constexpr std::array<Literal, 1> kSteps = {"CREATE TABLE answers(...); CREATE INDEX ..."};
//   constexpr Schema kSchema = {"answers", kSteps};
struct Schema {
  Literal feature;
  std::span<const Literal> steps;
};

// An SQLite file that only the user can read. Safe to use from several threads and processes; a
// writer waits up to five seconds for another. The file is opened, and made, on first use.
class Database {
 public:
  using Parameters = std::initializer_list<Parameter>;

  Database(Path path, Durability durability);
  ~Database();

  // Brings a feature's tables up to date. Call it before using them; after the first time it costs
  // next to nothing. Fails if a newer program wrote them. `schema.steps` must be static.
  Status Migrate(const Schema& schema);

  // Runs one statement and returns how many rows it changed. Statements stay prepared.
  Result<int64_t> Execute(Literal sql, Parameters parameters = {});
  // Runs one statement (a SELECT, or any with RETURNING) and calls `on_row` for each row.
  Status Query(Literal sql, Parameters parameters, const std::function<void(const Row&)>& on_row);
  // The first column of the first row, or 0 without one.
  Result<int64_t> QueryInteger(Literal sql, Parameters parameters = {});
  // Keeps all that `body` writes, or nothing if it fails. Other threads and writers wait, so keep
  // it short. Transactions may nest. In a cache that proves damaged, `body` runs a second time.
  Status Transaction(const std::function<Status()>& body);

  [[nodiscard]] const Path& path() const;

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace discern::store
