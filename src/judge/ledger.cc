#include "judge/ledger.h"

#include <array>

#include "base/dates.h"

namespace discern::judge {
namespace {

constexpr std::array<secrets::Literal, 1> kSteps = {R"(
  CREATE TABLE judge_usage(
    day INTEGER PRIMARY KEY, input_tokens INTEGER, output_tokens INTEGER, cost REAL,
    requests INTEGER))"};
constexpr store::Schema kSchema = {"judge_usage", kSteps};

int64_t Today() { return DayOf(NowMs()).time_since_epoch().count(); }

Result<JsonObject> UsageSince(store::Database& state, int64_t day) {
  Usage usage;
  DISCERN_TRY(state.Query(
      "SELECT sum(input_tokens), sum(output_tokens), sum(cost), sum(requests) FROM judge_usage "
      "WHERE day >= ?",
      {day}, [&](const store::Row& row) {
        usage = {row.Integer(0), row.Integer(1), row.Real(2), row.Integer(3)};
      }));
  return ToWire(usage);
}

}  // namespace

Status RecordUsage(store::Database& state, const Usage& usage) {
  DISCERN_TRY(state.Migrate(kSchema));
  DISCERN_TRY(state.Execute(
      "INSERT INTO judge_usage VALUES(?1, ?2, ?3, ?4, ?5) ON CONFLICT(day) DO UPDATE SET "
      "input_tokens = input_tokens + ?2, output_tokens = output_tokens + ?3, cost = cost + ?4, "
      "requests = requests + ?5",
      {Today(), usage.input_tokens, usage.output_tokens, usage.cost, usage.requests}));
  return {};
}

Result<JsonObject> DescribeUsage(store::Database& state) {
  DISCERN_TRY(state.Migrate(kSchema));
  JsonObject described;
  DISCERN_ASSIGN(described["today"], UsageSince(state, Today()));
  DISCERN_ASSIGN(described["total"], UsageSince(state, 0));
  return described;
}

}  // namespace discern::judge
