#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/call.h"

namespace discern::engine {

enum class Severity : uint8_t { kInfo, kSuccess, kWarning, kError };

std::string_view SeverityName(Severity severity);
std::optional<Severity> ParseSeverity(std::string_view name);

// Something discern did or decided for an agent. It is for the user, and never sent to a model.
struct AuditEvent {
  std::string kind;  // screen, scrub, approval, search, fetch, error, warning or config
  Severity severity = Severity::kInfo;
  std::string subject;   // the tool, URL or command
  std::string decision;  // a word or two: "unsafe", "masked", "deny"
  std::string reason;
  JsonObject detail;  // a `release` member is the id of a passage that the user can release
};

struct AuditEntry {
  int64_t id = 0;
  int64_t time_ms = 0;
  std::string project;
  std::string session;
  AuditEvent event;
};

struct AuditFilter {
  std::string kind;  // empty for every kind
  Severity least = Severity::kInfo;
  int64_t id = 0;  // 0 for any
  bool every_project = false;
  size_t limit = 200;
};

// Masks the event's secrets, stores it, and raises a toast if it reaches the user's floor. Does
// nothing unless a host is calling (rpc, MCP, hooks). A failure to store never fails the call.
void Audit(const Call& call, AuditEvent event);

// The newest entries that match, oldest first.
Result<std::vector<AuditEntry>> ReadAudit(const Call& call, const AuditFilter& filter);

}  // namespace discern::engine
