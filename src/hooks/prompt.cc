#include <set>

#include "base/strings.h"
#include "engine/services/consent.h"
#include "engine/services/secrets.h"
#include "hooks/handlers.h"
#include "hooks/notes.h"

namespace discern::hooks {
namespace {

constexpr size_t kPromptCharsKept = 1000;

// Only what the user typed is consent; hosts also submit notifications and a subagent's orders.
bool IsTyped(const Event& event) {
  const std::string_view source = event.Text("source");
  return !event.IsFromSubagent() && (source.empty() || source == "user" || source == "sdk");
}

Status Remember(const engine::Call& call, std::string_view prompt) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, engine::ScrubberOf(call));
  Notes notes(call);
  DISCERN_TRY(notes.Set(kRootNote, scrubber.Scrub(call.project->root.native())));
  DISCERN_TRY(notes.Clear(kAskedNote));
  DISCERN_TRY(notes.Clear(kAllowedNote));
  if (const std::string typed = ToLower(Trim(prompt)); typed.starts_with(kAllowPhrase)) {
    return notes.Set(kAllowedNote, {}, typed.substr(kAllowPhrase.size()));
  }
  const secrets::Scrubbed start = scrubber.Scrub(prompt).FirstCodePoints(kPromptCharsKept);
  if (notes.Get(kFirstPromptNote)) return notes.Set(kLastPromptNote, start);
  DISCERN_TRY(notes.ForgetOld());
  return notes.Set(kFirstPromptNote, start);
}

Result<std::string> WarnOfSecrets(const engine::Call& call, std::string_view prompt) {
  if (!call.config().Enabled("scrub")) return "";
  DISCERN_TRY(engine::NotePastedSecrets(call, prompt));
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, engine::ScrubberOf(call));
  std::set<std::string> kinds;
  for (const secrets::Finding& finding : scrubber.Detect(prompt)) {
    kinds.insert(ReplaceAll(finding.kind, "_", " "));
  }
  if (kinds.empty()) return "";
  return fmt::format(
      "discern: this prompt holds a secret ({}), and the host lets no hook mask a prompt, so the "
      "model reads it. Consider replacing the secret; next time, name its file or variable.",
      Join(std::vector(kinds.begin(), kinds.end()), ", "));
}

}  // namespace

Result<Outcome> OnPrompt(engine::Call& call, const Event& event) {
  if (!IsTyped(event)) return Outcome();
  Outcome outcome;
  DISCERN_ASSIGN(outcome.for_user, WarnOfSecrets(call, event.Text("prompt")));
  if (const Status kept = Remember(call, event.Text("prompt")); !kept) {
    AddLine(outcome.for_user, "discern: " + kept.error().message);
  }
  return outcome;
}

}  // namespace discern::hooks
