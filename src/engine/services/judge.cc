#include "engine/services/judge.h"

#include <cmath>

#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/general.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "judge/ledger.h"
#include "judge/system_one.h"

namespace discern::engine {
namespace {

using judge::SystemOne;
using SharedDeployment = std::shared_ptr<const judge::Deployment>;

// Null for the provider "local". Resolved again while the key is missing or refused, so that a
// server picks up a key file that is written or corrected later.
class ChosenDeployment {
 public:
  Result<SharedDeployment> Get(const Config& config) {
    const std::lock_guard lock(mutex_);
    if (deployment_ && (deployment_->key || !deployment_->is_preset)) return deployment_;
    DISCERN_ASSIGN(auto resolved, judge::ResolveDeployment(config.Section("judge")));
    if (resolved) deployment_ = std::make_shared<judge::Deployment>(*std::move(resolved));
    return deployment_;
  }

  void Forget() {
    const std::lock_guard lock(mutex_);
    deployment_.reset();
  }

 private:
  std::mutex mutex_;  // guards `deployment_`
  SharedDeployment deployment_;
};

std::shared_ptr<ChosenDeployment> Chosen(const Call& call) {
  return *call.project->services.Get<ChosenDeployment>(
      [] { return std::make_shared<ChosenDeployment>(); });
}

Result<SharedDeployment> DeploymentOf(const Call& call) { return Chosen(call)->Get(call.config()); }

std::shared_ptr<judge::AnswerCache> CacheOf(const Call& call) {
  return *call.project->services.Get<judge::AnswerCache>([&] {
    constexpr double kMsPerDay = 86'400'000;
    const JsonObject& settings = call.config().Section("cache");
    const double bytes = GetNumber(settings, "maxMegabytes").value_or(0) * kMiB;
    const double age_ms = GetNumber(settings, "maxAgeDays").value_or(0) * kMsPerDay;
    return std::make_shared<judge::AnswerCache>(
        CacheDatabase(call.engine),
        judge::AnswerCache::Limits{std::llround(bytes), Milliseconds(std::llround(age_ms))});
  });
}

std::shared_ptr<judge::Health> HealthOf(const Call& call, const SharedDeployment& deployment) {
  return *call.project->services.Get<judge::Health>([&] {
    if (deployment->ThroughHost()) return std::make_shared<judge::Health>();
    return std::make_shared<judge::Health>([deployment](const Deadline& deadline) {
      SystemOne judge({.deployment = deployment, .transport = judge::HttpTransport(deployment)});
      return judge::Ping(judge, deadline);
    });
  });
}

judge::Transport HostTransport(const Call& call) {
  return [ask_host = call.ask_host](const secrets::Scrubbed& body, judge::Retry /*retry*/,
                                    const Deadline& deadline) -> Result<JsonObject> {
    if (!ask_host) {
      return Fail(ErrorCode::kInvalid,
                  "judge.provider \"opencode\" works only inside OpenCode; elsewhere use \"zen\" "
                  "with OPENCODE_API_KEY");
    }
    DISCERN_ASSIGN(const JsonObject request, ParseJsonObject(body.view()));
    auto reply = ask_host("decide", request, deadline);
    if (!reply && reply.error().message.contains("max_tokens_exceeded")) {
      return Fail(ErrorCode::kTooLarge,
                  "the judge cannot take so much text; judge it in smaller pieces");
    }
    return reply;
  };
}

// Keeps a judge that fails on every tool call from raising a toast each time.
class FailureNotices {
 public:
  bool IsDue() {
    const std::lock_guard lock(mutex_);
    if (last_ && Clock::now() - *last_ < std::chrono::minutes(1)) return false;
    last_ = Clock::now();
    return true;
  }

 private:
  std::mutex mutex_;  // guards `last_`
  std::optional<Clock::time_point> last_;
};

void Observe(const Call& call, const Status& outcome, const judge::Usage& usage) {
  if (usage.requests > 0) {
    CountActivity(call, kJudgeTokens, usage.input_tokens);
    std::ignore = judge::RecordUsage(StateDatabase(call.engine), usage);
  }
  if (outcome || outcome.error().code == ErrorCode::kCancelled) return;
  if (outcome.error().code == ErrorCode::kDenied) Chosen(call)->Forget();
  const auto notices = *call.project->services.Get<FailureNotices>(
      [] { return std::make_shared<FailureNotices>(); });
  if (notices->IsDue()) {
    Audit(call, {.kind = "error",
                 .severity = Severity::kError,
                 .subject = "judge",
                 .decision = "failed",
                 .reason = outcome.error().message});
  }
}

Result<SystemOne::Parts> PartsFor(const Call& call, SharedDeployment deployment,
                                  std::string_view model) {
  SystemOne::Parts parts;
  if (model.empty() || model == deployment->model) {
    parts.health = HealthOf(call, deployment);
  } else {
    auto other = std::make_shared<judge::Deployment>(*deployment);
    other->model = model;
    deployment = std::move(other);
  }
  parts.transport =
      deployment->ThroughHost() ? HostTransport(call) : judge::HttpTransport(deployment);
  parts.deployment = std::move(deployment);
  DISCERN_ASSIGN(parts.scrubber, ScrubberOf(call));
  if (call.config().Enabled("cache")) parts.cache = CacheOf(call);
  parts.observer = std::bind_front(Observe, call);
  return parts;
}

std::unexpected<Error> NoJudge() {
  return Fail(
      ErrorCode::kUnavailable,
      "free-form questions need a judge: run `discern models pull general` for a small local one, "
      "or in {}, set judge.provider to "
      "\"typesafe\", \"zen\", \"openrouter\" or \"vercel\" (with a key), \"opencode\" (inside "
      "OpenCode, with its login) or \"custom\" (with the judge.endpoint of Ollama or "
      "llama.cpp)",
      ConfigFile().native());
}

Result<JsonObject> DescribeJudge(Call& call) {
  DISCERN_ASSIGN(const SharedDeployment deployment, DeploymentOf(call));
  if (!deployment) return JsonObject{{"provider", "local"}};
  const judge::JudgeName name = SystemOne({.deployment = deployment}).Name();
  JsonObject described{{"provider", name.provider}, {"model", name.model}};
  if (!deployment->ThroughHost()) {
    described["endpoint"] = name.endpoint;
    described["key"] = deployment->key         ? "from " + deployment->key->source
                       : deployment->is_preset ? "missing; " + deployment->how_to_set_key
                                               : "none";
  }
  described["health"] = HealthOf(call, deployment)->Describe();
  const auto or_problem = [](const Result<JsonObject>& part) {
    return part ? *part : JsonObject{{"problem", part.error().message}};
  };
  described["usage"] = or_problem(judge::DescribeUsage(StateDatabase(call.engine)));
  if (call.config().Enabled("cache")) described["cache"] = or_problem(CacheOf(call)->Describe());
  return described;
}

const Registered<StatusSection> kJudgeSection({.name = "judge", .describe = DescribeJudge});

}  // namespace

Result<std::shared_ptr<judge::Judge>> HostedJudge(const Call& call, std::string_view model) {
  DISCERN_ASSIGN(SharedDeployment deployment, DeploymentOf(call));
  if (!deployment) return nullptr;
  DISCERN_ASSIGN(SystemOne::Parts parts, PartsFor(call, std::move(deployment), model));
  return std::make_shared<SystemOne>(std::move(parts));
}

Result<std::shared_ptr<judge::Judge>> GeneralJudge(const Call& call, std::string_view model) {
  const auto configured = GetString(call.config().Section("judge"), "model").value_or("");
  if (NamesLocalJudge(model.empty() ? configured : model)) return LocalJudge(call);
  DISCERN_ASSIGN(auto judge, HostedJudge(call, model));
  if (judge) return judge;
  if (!HasLocalJudge(call)) return NoJudge();
  if (model.empty()) return LocalJudge(call);
  return Fail(ErrorCode::kInvalid,
              "the model \"{}\" needs a hosted judge; set judge.provider, or ask for \"local\"",
              OneLine(model, 60));
}

bool HasGeneralJudge(const Call& call) {
  const SharedDeployment deployment = DeploymentOf(call).value_or(nullptr);
  if (!deployment) return HasLocalJudge(call);
  if (deployment->ThroughHost()) return static_cast<bool>(call.ask_host);
  return deployment->key || !deployment->is_preset;
}

Result<std::vector<std::string>> JudgeModels(const Call& call) {
  DISCERN_ASSIGN(const SharedDeployment deployment, DeploymentOf(call));
  if (!deployment || deployment->model.empty()) return {};
  std::vector<std::string> models = deployment->known_models;
  std::erase(models, deployment->model);
  models.insert(models.begin(), deployment->model);
  return models;
}

void CheckJudgeInBackground(const Call& call) {
  const SharedDeployment deployment = DeploymentOf(call).value_or(nullptr);
  if (deployment) HealthOf(call, deployment)->CheckInBackground();
}

Status PingJudge(const Call& call, std::string_view model) {
  DISCERN_ASSIGN(SharedDeployment deployment, DeploymentOf(call));
  if (!deployment || NamesLocalJudge(model)) {
    DISCERN_ASSIGN(const auto local, GeneralJudge(call, model));
    return judge::Ping(*local, call.deadline);
  }
  DISCERN_ASSIGN(SystemOne::Parts parts, PartsFor(call, std::move(deployment), model));
  parts.cache = nullptr;
  SystemOne judge(std::move(parts));
  return judge::Ping(judge, call.deadline);
}

Status ClearAnswerCache(const Call& call) { return CacheOf(call)->Clear(); }

Result<std::shared_ptr<const judge::CheckTable>> Checks(const Call& call) {
  return call.project->services.Get<const judge::CheckTable>(
      [&]() -> Result<std::shared_ptr<const judge::CheckTable>> {
        const JsonObject& gate = call.config().Section("gate");
        DISCERN_ASSIGN(auto table, judge::CheckTable::With(GetArray(gate, "checks")));
        table.Override("relevant", {.min = GetNumber(gate, "minRelevance")});
        table.Override("injection", {.max = GetNumber(gate, "maxInjection")});
        table.Override("passage", {.min = GetNumber(gate, "trimPassages")});
        return std::make_shared<const judge::CheckTable>(std::move(table));
      });
}

}  // namespace discern::engine
