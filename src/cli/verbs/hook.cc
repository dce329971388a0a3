#include "hooks/hook.h"

#include "base/utf8.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

constexpr int64_t kDefaultLimitMs = 20'000;
constexpr int64_t kLongestLimitMs = 3'600'000;

Result<int> Answer(Invocation& invocation) {
  const std::string_view name = GetString(invocation.args, "host").value_or("");
  const auto host = hooks::HostNamed(name);
  if (!host) {
    return Fail(ErrorCode::kInvalid, "no host `{}`; give claude-code or codex", OneLine(name, 40));
  }
  const int64_t limit = GetInteger(invocation.args, "timeout-ms").value_or(kDefaultLimitMs);
  if (limit < 1 || limit > kLongestLimitMs) {
    return Fail(ErrorCode::kInvalid, "--timeout-ms takes 1 to {}", kLongestLimitMs);
  }
  // A failure here gives status 2, which both hosts take as a refusal.
  DISCERN_ASSIGN(const std::string text, ReadStandardInput(engine::kMaxRequestBytes));
  const auto event = hooks::Event::Parse(*host, text);
  if (!event) return Fail(ErrorCode::kInvalid, "not a hook event: {}", event.error().message);
  hooks::AnswerAndExit(invocation.call.engine, *event, invocation.settings, Milliseconds(limit));
}

const Registered<Verb> kHook({
    .name = "hook",
    .summary = "Answer one hook event of Claude Code or Codex",
    .details = R"(Reads the event on standard input and replies in the host's own shape.
`discern setup claude-code` and `discern setup codex` register it; docs/hosts.md says what works
in which host.)",
    .options = {{"host", "claude-code or codex", Takes::kText, true},
                {"--timeout-ms", "Refuse rather than answer later than this (default 20000)",
                 Takes::kInteger}},
    .run = Answer,
    .opens_project = true,
});

}  // namespace
}  // namespace discern::cli
