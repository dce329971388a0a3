#include "engine/services/route.h"

#include "engine/services/judge.h"
#include "engine/services/models.h"
#include "engine/services/secrets.h"
#include "route/embedded_judge.h"
#include "route/hosted_judge.h"

namespace discern::engine {
namespace {

// The user's prompt waits for the answer.
constexpr Milliseconds kHostedTimeout = std::chrono::seconds(8);

Result<route::Task> Masked(const Call& call, route::Task task) {
  DISCERN_ASSIGN(const auto scrubber, ScrubberOf(call));
  task.prompt = std::string(scrubber.Scrub(task.prompt).view());
  for (route::Message& message : task.recent) {
    message.text = std::string(scrubber.Scrub(message.text).view());
  }
  return task;
}

}  // namespace

route::Assessor AssessorFor(Call& call, const route::Task& task) {
  return [&](const route::Inquiry& inquiry) -> Result<route::Assessment> {
    DISCERN_ASSIGN(const auto checks, Checks(call));
    DISCERN_ASSIGN(const auto hosted, HostedJudge(call));
    if (!hosted) {
      DISCERN_ASSIGN(const auto encoder, GetModel<model::Encoder>(call, route::kEncoderModel));
      return route::AssessEmbedded(*encoder, *checks, task, call.deadline);
    }
    DISCERN_ASSIGN(const route::Task masked, Masked(call, task));
    const auto max_chars = GetInteger(call.config().Section("effort"), "maxStateChars").value_or(0);
    return route::AssessHosted(*hosted, *checks, masked, inquiry, static_cast<size_t>(max_chars),
                               call.deadline.Within(kHostedTimeout));
  };
}

}  // namespace discern::engine
