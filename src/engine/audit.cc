#include "engine/audit.h"

#include <algorithm>
#include <array>

#include "engine/activity.h"

namespace discern::engine {
namespace {

constexpr std::array<std::string_view, 4> kSeverityNames = {"info", "success", "warning", "error"};

}  // namespace

std::string_view SeverityName(Severity severity) {
  return kSeverityNames.at(static_cast<size_t>(severity));
}

std::optional<Severity> ParseSeverity(std::string_view name) {
  const auto* found = std::ranges::find(kSeverityNames, name);
  if (found == kSeverityNames.end()) return std::nullopt;
  return static_cast<Severity>(found - kSeverityNames.begin());
}

void Audit(const Call& call, AuditEvent event) {
  CountActivity(call, fmt::format("{}.{}", event.kind, event.decision));
}

Result<std::vector<AuditEntry>> ReadAudit(const Call& /*call*/, const AuditFilter& /*filter*/) {
  return Fail(ErrorCode::kUnavailable, "there is no store for the audit log");
}

}  // namespace discern::engine
