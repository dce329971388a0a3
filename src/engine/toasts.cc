#include "engine/toasts.h"

namespace discern::engine {
namespace {

constexpr std::chrono::seconds kRepeatAfter{60};

struct Toasts {
  ToastSink sink;
  std::mutex mutex;  // guards the members below
  JsonObject last_problem;
  Clock::time_point last_shown;
};

std::shared_ptr<Toasts> ToastsOf(Project& project) {
  return project.services.Get<Toasts>([] { return std::make_shared<Toasts>(); }).value();
}

}  // namespace

void SetToastSink(Project& project, ToastSink sink) { ToastsOf(project)->sink = std::move(sink); }

void ShowToast(const Call& call, Severity severity, std::string_view title,
               std::string_view message) {
  const auto toasts = ToastsOf(*call.project);
  if (!toasts->sink) return;
  JsonObject toast{{"severity", SeverityName(severity)},
                   {"title", title},
                   {"message", message},
                   {"conversation", call.session}};
  if (severity >= Severity::kWarning) {
    const std::lock_guard lock(toasts->mutex);
    if (toast == toasts->last_problem && Clock::now() < toasts->last_shown + kRepeatAfter) return;
    toasts->last_problem = toast;
    toasts->last_shown = Clock::now();
  }
  toasts->sink(std::move(toast));
}

bool ReachesToastFloor(const Config& config, std::string_view kind, Severity severity) {
  if (!config.Enabled("toasts")) return false;
  if (kind == "screen" && GetString(config.Section("screen"), "annotation") == "inline")
    return false;
  const JsonObject& floors = config.Section("toasts");
  const auto floor = ParseSeverity(GetString(floors, kind).value_or(""));
  return floor ? severity >= *floor : GetBool(floors, kind).value_or(false);
}

}  // namespace discern::engine
