#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/call.h"
#include "judge/checks.h"
#include "judge/judge.h"

namespace discern::engine {

// The judge that the user chose, or null for the provider "local". It masks secrets, caches, counts
// tokens and audits its failures. Use it only during `call`. Fails on bad `judge` settings; a
// missing key or host fails each question instead, so that the feature's fallback applies.
// `model` replaces the configured one.
Result<std::shared_ptr<judge::Judge>> HostedJudge(const Call& call, std::string_view model = {});

// For free-form questions: that judge, else the embedded general one, which must not be trusted
// with approvals or screening. With neither, the error explains the ways to get one.
Result<std::shared_ptr<judge::Judge>> GeneralJudge(const Call& call, std::string_view model = {});

// Whether GeneralJudge has what it needs to answer. Uses no network.
bool HasGeneralJudge(const Call& call);

// The configured model, then the others that its provider is known to have. Empty without a judge.
Result<std::vector<std::string>> JudgeModels(const Call& call);

// For servers, as they start: asks the judge one small question without waiting for the answer.
void CheckJudgeInBackground(const Call& call);

// Asks one small question now, past the cache.
Status PingJudge(const Call& call, std::string_view model = {});

Status ClearAnswerCache(const Call& call);

// The table of checks with the user's `gate.checks`, `gate.minRelevance` and `gate.maxInjection`.
Result<std::shared_ptr<const judge::CheckTable>> Checks(const Call& call);

}  // namespace discern::engine
