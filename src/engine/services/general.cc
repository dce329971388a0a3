#include "engine/services/general.h"

#include "engine/services/models.h"
#include "judge/general.h"

namespace discern::engine {
namespace {

const model::ModelSpec& Spec() { return *model::FindModel("general").value(); }

}  // namespace

bool NamesLocalJudge(std::string_view model) {
  return model == kLocalModel || model == Spec().name;
}

bool HasLocalJudge(const Call& call) {
  const auto shelf = ModelShelf(call);
  return shelf && (*shelf)->hub().Has(Spec());
}

Result<std::shared_ptr<judge::Judge>> LocalJudge(const Call& call) {
  DISCERN_ASSIGN(const auto shelf, ModelShelf(call));
  if (!shelf->hub().Has(Spec())) {
    return Fail(ErrorCode::kUnavailable,
                "the local model for free-form questions is not on disk; run `discern models pull "
                "general`");
  }
  DISCERN_ASSIGN(auto entailment, shelf->Get<model::CrossEncoder>(
                                      Spec(), {.when_missing = model::WhenMissing::kFail},
                                      model::CrossEncoder::Load));
  const Milliseconds timeout(GetInteger(call.config().Section("judge"), "timeoutMs").value());
  return std::make_shared<judge::General>(std::move(entailment), Spec().name, timeout);
}

}  // namespace discern::engine
