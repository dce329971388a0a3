#pragma once

#include <memory>
#include <string_view>

#include "engine/call.h"
#include "judge/judge.h"

namespace discern::engine {

// The model name that selects the embedded general judge, whatever the provider.
inline constexpr std::string_view kLocalModel = "local";

// Whether `model` is that name, or the one that the embedded judge gives in its replies.
bool NamesLocalJudge(std::string_view model);
// Whether the user has pulled its model, which is never downloaded unasked.
bool HasLocalJudge(const Call& call);
// Use it only during `call`.
Result<std::shared_ptr<judge::Judge>> LocalJudge(const Call& call);

}  // namespace discern::engine
