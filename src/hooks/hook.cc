#include "hooks/hook.h"

#include <unistd.h>

#include <mutex>
#include <thread>
#include <tuple>

#include "base/descriptor.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/operation.h"
#include "engine/services/store.h"
#include "engine/toasts.h"
#include "hooks/handlers.h"
#include "hooks/notes.h"

namespace discern::hooks {
namespace {

// An event's `cwd` follows the agent's shell, so it is the project only when nothing better is
// known.
Path RootOf(const engine::Call& call, const Event& event) {
  std::optional<std::string> root;
  if (event.host == Host::kClaudeCode) {
    root = Env("CLAUDE_PROJECT_DIR");
  } else if (event.moment != Moment::kPrompt) {
    root = Notes(call).Get(kRootNote);
  }
  std::error_code ignored;
  return root && std::filesystem::is_directory(*root, ignored) ? *root : event.Text("cwd");
}

Result<Outcome> Dispatch(engine::Call& call, const Event& event) {
  switch (event.moment) {
    case Moment::kPrompt:
      return OnPrompt(call, event);
    case Moment::kBeforeTool:
      return BeforeTool(call, event);
    case Moment::kPermission:
      return OnPermissionRequest(call, event);
    case Moment::kAfterTool:
      return AfterTool(call, event);
    case Moment::kAfterFailedTool:
      return AfterFailedTool(call, event);
    case Moment::kStop:
      return OnStop(call, event);
    case Moment::kOther:
      break;
  }
  return Outcome();
}

// A hook exits without closing the store, as that would sync the disk. The next one then reads the
// whole write-ahead log, so that is kept short.
void ShortenStoreLog(engine::Engine& engine) {
  constexpr uintmax_t kLongestLog = uintmax_t{256} * 1024;
  store::Database& state = engine::StateDatabase(engine);
  std::error_code absent;
  const uintmax_t size = std::filesystem::file_size(state.path().native() + "-wal", absent);
  if (absent || size <= kLongestLog) return;
  std::ignore = state.QueryInteger("PRAGMA wal_checkpoint(TRUNCATE)");
}

// The one reply of the process. Safe to use from several threads.
class Reply {
 public:
  explicit Reply(const Event& event) : event_(event) {}

  void AddToast(const JsonObject& toast) {
    const std::lock_guard lock(mutex_);
    AddLine(toasts_, fmt::format("{}: {}", GetString(toast, "title").value_or(""),
                                 OneLine(GetString(toast, "message").value_or(""), 400)));
  }

  // Only the first counts.
  void Send(Result<Outcome> handled) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(sent_, true)) return;
    Outcome outcome = handled ? *std::move(handled) : Failed(event_, handled.error());
    // The host shows a refusal's reason by itself.
    if (outcome.ruling != Ruling::kDeny) AddLine(outcome.for_user, toasts_);
    const JsonObject reply = Render(event_, outcome);
    if (!reply.empty()) WriteAll(STDOUT_FILENO, ToJson(reply) + '\n');
  }

 private:
  const Event& event_;
  std::mutex mutex_;  // guards the members below
  std::string toasts_;
  bool sent_ = false;
};

Result<Outcome> Handle(engine::Call& call, const Event& event, const JsonObject& settings,
                       Reply& reply) {
  if (event.moment == Moment::kOther) return Outcome();
  try {
    DISCERN_TRY(event.Check());
    DISCERN_ASSIGN(call.project, engine::Project::Open(RootOf(call, event), settings));
    engine::SetToastSink(*call.project, [&](const JsonObject& toast) { reply.AddToast(toast); });
    return Dispatch(call, event);
  } catch (const std::exception& exception) {
    return Fail(ErrorCode::kInternal, "the hook failed: {}", OneLine(exception.what()));
  }
}

}  // namespace

Result<JsonObject> Serve(engine::Call& call, std::string_view operation,
                         const JsonObject& request) {
  Result<JsonObject> reply = engine::Invoke(call, operation, request);
  if (reply) engine::NoteServed(call, operation);
  return reply;
}

void AnswerAndExit(engine::Engine& engine, const Event& event, const JsonObject& settings,
                   Milliseconds limit) {
  Reply reply(event);
  const std::jthread watchdog([&] {
    std::this_thread::sleep_for(limit);
    reply.Send(Fail(ErrorCode::kTimeout, "no answer within {} ms", limit.count()));
    _exit(0);
  });
  // Earlier than the watchdog, so that a slow judge gets its own, milder, failure policy.
  engine::Call call{
      .engine = engine, .via = engine::kHook, .deadline = Deadline::After(limit * 3 / 4)};
  call.session = event.Text("session_id");
  reply.Send(Handle(call, event, settings, reply));
  engine::FlushActivity(engine);
  ShortenStoreLog(engine);
  _exit(0);
}

}  // namespace discern::hooks
