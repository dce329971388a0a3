#include "store/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <vector>

#include "base/deadline.h"

namespace discern::store {
namespace {

constexpr Milliseconds kBusyTimeout{5000};
// A checkpoint waits for the disk, which a hook cannot afford on every exit; but each process that
// opens the file reads what is left in the log.
constexpr uintmax_t kLogBytesLeftAtClose = uintmax_t{256} * 1024;

struct Finalize {
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

// Counts a call as under way for as long as it lives, even if a callback throws.
class Nesting {
 public:
  explicit Nesting(int& depth) : depth_(++depth) {}
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace

class Database::Connection {
 public:
  Connection(Path path, Durability durability) : path_(std::move(path)), durability_(durability) {}
  ~Connection() { Close(); }

  [[nodiscard]] const Path& path() const { return path_; }

  // Runs `work` under the lock on an open file; and once more if a cache had to be rebuilt.
  Status Use(const std::function<Status()>& work) {
    const std::scoped_lock lock(mutex_);
    const Nesting nesting(depth_);
    Status status = Open();
    if (status) status = work();
    if (status || status.error().code != ErrorCode::kCorrupt || depth_ > 1 ||
        durability_ == Durability::kState) {
      return status;
    }
    DISCERN_TRY(Rebuild());
    return work();
  }

  Status Run(Literal sql, Parameters parameters, const std::function<void(const Row&)>& on_row) {
    // Taken out while it runs, since `on_row` may run the same statement.
    Statement statement = std::move(statements_[sql.view().data()]);
    if (!statement) {
      sqlite3_stmt* prepared = nullptr;
      DISCERN_TRY(Check(sqlite3_prepare_v2(
          handle_, sql.view().data(), static_cast<int>(sql.view().size()), &prepared, nullptr)));
      statement.reset(prepared);
    }
    int index = 0;
    for (const Parameter& parameter : parameters) {
      DISCERN_TRY(Check(Bind(statement.get(), ++index, parameter)));
    }
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) {
      if (on_row) on_row(Row(statement.get()));
    }
    DISCERN_TRY(Check(code));
    sqlite3_reset(statement.get());
    sqlite3_clear_bindings(statement.get());
    statements_[sql.view().data()] = std::move(statement);
    return {};
  }

  [[nodiscard]] int64_t Changes() const { return sqlite3_changes64(handle_); }

  Status Transaction(const std::function<Status()>& body) {
    const bool is_nested = sqlite3_get_autocommit(handle_) == 0;
    const char* undo = is_nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK";
    DISCERN_TRY(Script(is_nested ? "SAVEPOINT nested" : "BEGIN IMMEDIATE"));
    Status status;
    try {
      status = body();
    } catch (...) {
      sqlite3_exec(handle_, undo, nullptr, nullptr, nullptr);
      throw;
    }
    if (status) status = Script(is_nested ? "RELEASE nested" : "COMMIT");
    if (!status) sqlite3_exec(handle_, undo, nullptr, nullptr, nullptr);
    return status;
  }

  Status Migrate(const Schema& schema) {
    const auto is_same = [&](const Schema& known) {
      return known.feature.view() == schema.feature.view() &&
             known.steps.size() == schema.steps.size();
    };
    if (std::ranges::any_of(schemas_, is_same)) return {};
    DISCERN_TRY(Upgrade(schema));
    // Inside a transaction, the tables may yet be rolled back.
    if (sqlite3_get_autocommit(handle_) != 0) schemas_.push_back(schema);
    return {};
  }

 private:
  Status Check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return {};
    const char* cause =
        sqlite3_errcode(handle_) == code ? sqlite3_errmsg(handle_) : sqlite3_errstr(code);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
      return Fail(ErrorCode::kCorrupt, "{} is damaged ({}); move it away to start afresh",
                  path_.string(), cause);
    }
    if (code == SQLITE_BUSY) {
      return Fail(ErrorCode::kTimeout, "{} is locked by another process; try again",
                  path_.string());
    }
    return Fail(ErrorCode::kIo, "cannot use {}: {}", path_.string(), cause);
  }

  Status Script(const char* sql) {
    return Check(sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr));
  }

  Status Open() {
    if (is_ready_) return {};
    if (handle_ == nullptr) {
      DISCERN_TRY(MakeFolders(path_.parent_path()));
      // SQLite would take its mode from the umask; its other files copy this one's. Not open() and
      // close(), which would drop the locks of another connection in this process.
      if (mknod(path_.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST) {
        DISCERN_TRY(AppendToFile(path_, ""));
      }
      const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
      if (Status opened = Check(sqlite3_open_v2(path_.c_str(), &handle_, flags, nullptr));
          !opened) {
        Close();
        return opened;
      }
      // SQLite's own handler backs off to 100 ms, and so starves beside busy writers.
      sqlite3_busy_handler(handle_, WaitWhileBusy, nullptr);
    }
    // Two processes that switch a new file to WAL at once fail without asking the handler.
    Status status;
    for (const Deadline deadline = Deadline::After(kBusyTimeout); !deadline.Expired();) {
      status = Script(
          "PRAGMA synchronous=NORMAL; PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON;"
          "PRAGMA journal_size_limit=4194304; PRAGMA temp_store=MEMORY;"
          "CREATE TABLE IF NOT EXISTS versions(feature TEXT PRIMARY KEY, version INTEGER NOT NULL)"
          " WITHOUT ROWID");
      if (status || status.error().code != ErrorCode::kTimeout) break;
      std::this_thread::sleep_for(Milliseconds(1));
    }
    is_ready_ = status.has_value();
    return status;
  }

  static int WaitWhileBusy(void* /*unused*/, int attempts) {
    std::this_thread::sleep_for(Milliseconds(1));
    return attempts < kBusyTimeout.count() ? 1 : 0;
  }

  void Close() {
    if (handle_ == nullptr) return;
    statements_.clear();
    std::error_code error;
    if (std::filesystem::file_size(path_.string() + "-wal", error) <= kLogBytesLeftAtClose) {
      sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
    sqlite3_close(std::exchange(handle_, nullptr));
    is_ready_ = false;
  }

  Status Rebuild() {
    Close();
    for (const char* suffix : {"", "-wal", "-shm"}) {
      std::error_code error;
      std::filesystem::remove(path_.string() + suffix, error);
    }
    DISCERN_TRY(Open());
    for (const Schema& schema : schemas_) DISCERN_TRY(Upgrade(schema));
    return {};
  }

  Result<size_t> VersionOf(const Schema& schema) {
    size_t version = 0;
    DISCERN_TRY(Run("SELECT version FROM versions WHERE feature = ?", {schema.feature},
                    [&](const Row& row) { version = static_cast<size_t>(row.Integer(0)); }));
    if (version <= schema.steps.size()) return version;
    return Fail(ErrorCode::kUnavailable,
                "{} was written by a newer discern ({} is at format {}, this program knows {}); "
                "upgrade discern",
                path_.string(), schema.feature.view(), version, schema.steps.size());
  }

  Status Upgrade(const Schema& schema) {
    DISCERN_ASSIGN(const size_t found, VersionOf(schema));
    if (found == schema.steps.size()) return {};
    return Transaction([&]() -> Status {
      // Another process may have done it while this one waited for the lock.
      DISCERN_ASSIGN(const size_t version, VersionOf(schema));
      for (const Literal& step : schema.steps.subspan(version)) {
        DISCERN_TRY(Script(std::string(step.view()).c_str()));
      }
      return Run("REPLACE INTO versions VALUES(?, ?)", {schema.feature, schema.steps.size()}, {});
    });
  }

  const Path path_;
  const Durability durability_;
  std::recursive_mutex mutex_;  // Guards everything below.
  int depth_ = 0;
  sqlite3* handle_ = nullptr;
  bool is_ready_ = false;
  std::unordered_map<const char*, Statement> statements_;  // By the address of their literal.
  std::vector<Schema> schemas_;
};

Database::Database(Path path, Durability durability)
    : connection_(std::make_unique<Connection>(std::move(path), durability)) {}

Database::~Database() = default;

Status Database::Migrate(const Schema& schema) {
  return connection_->Use([&] { return connection_->Migrate(schema); });
}

Result<int64_t> Database::Execute(Literal sql, Parameters parameters) {
  int64_t changes = 0;
  DISCERN_TRY(connection_->Use([&] {
    Status status = connection_->Run(sql, parameters, {});
    changes = connection_->Changes();
    return status;
  }));
  return changes;
}

Status Database::Query(Literal sql, Parameters parameters,
                       const std::function<void(const Row&)>& on_row) {
  return connection_->Use([&] { return connection_->Run(sql, parameters, on_row); });
}

Result<int64_t> Database::QueryInteger(Literal sql, Parameters parameters) {
  std::optional<int64_t> first;
  DISCERN_TRY(Query(sql, parameters, [&](const Row& row) {
    if (!first) first = row.Integer(0);
  }));
  return first.value_or(0);
}

Status Database::Transaction(const std::function<Status()>& body) {
  return connection_->Use([&] { return connection_->Transaction(body); });
}

const Path& Database::path() const { return connection_->path(); }

}  // namespace discern::store
