#include "engine/toasts.h"

namespace discern::engine {
namespace {

std::shared_ptr<ToastSink> SinkOf(Project& project) {
  return project.services.Get<ToastSink>([] { return std::make_shared<ToastSink>(); }).value();
}

}  // namespace

void SetToastSink(Project& project, ToastSink sink) { *SinkOf(project) = std::move(sink); }

void ShowToast(const Call& call, Severity severity, std::string_view title,
               std::string_view message) {
  const auto sink = SinkOf(*call.project);
  if (!*sink) return;
  (*sink)({{"severity", SeverityName(severity)},
           {"title", title},
           {"message", message},
           {"conversation", call.session}});
}

bool ReachesToastFloor(const Config& config, std::string_view kind, Severity severity) {
  if (!config.Enabled("toasts")) return false;
  const JsonObject& floors = config.Section("toasts");
  const auto floor = ParseSeverity(GetString(floors, kind).value_or(""));
  return floor ? severity >= *floor : GetBool(floors, kind).value_or(false);
}

}  // namespace discern::engine
