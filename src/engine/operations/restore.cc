#include <algorithm>
#include <map>
#include <set>

#include "base/cut.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/consent.h"
#include "engine/services/secrets.h"
#include "engine/services/sightings.h"
#include "engine/services/tool_use.h"
#include "index/git.h"
#include "secrets/characters.h"
#include "secrets/file_syntax.h"
#include "secrets/known_values.h"
#include "secrets/placeholder.h"
#include "secrets/restoration.h"

namespace discern::engine {
namespace {

// Each needs a look at the disk and the store.
constexpr size_t kMostSecrets = 1000;

struct Secret {
  std::string placeholder;
  std::string kind;
  std::string id;
  std::string_view value;
  Destinations destinations;
};

struct EscapedSecret {
  std::string value;
  std::string kind;
  Path file;
};

std::string ListOf(const std::set<std::string>& phrases) {
  constexpr size_t kShown = 4;
  std::vector<std::string> shown(phrases.begin(), phrases.end());
  if (shown.size() > kShown) {
    shown.resize(kShown);
    shown.back() = fmt::format("{} more", phrases.size() - kShown + 1);
  }
  return Join(shown, ", ");
}

std::string_view LastLine(std::string_view text) { return text.substr(text.rfind('\n') + 1); }
// Decides one tool call by the table in docs/secrets.md.
class Restoring {
 public:
  Restoring(const Call& call, const secrets::Scrubber& scrubber, ToolUse use)
      : call_(call), scrubber_(scrubber), use_(std::move(use)), sightings_(call, scrubber) {}

  JsonObject Run(bool confirmed, bool can_ask) {
    if (use_.kind() == ToolKind::kNeedsNoSecret) return Reply("silent", "the tool needs no secret");
    if (const Status found = FindSecrets(); !found) return Refuse(found.error().message);
    if (secrets_.empty()) return Reply("silent", "nothing to restore");
    if (const Status intact = CheckArrivesIntact(); !intact) return Refuse(intact.error().message);
    ToolUse restored = use_;
    restored.input = RestoredInput();
    FindDestinations(restored);

    const std::string question = Question();
    if (!question.empty() && !confirmed) {
      if (can_ask) {
        JsonObject reply = Reply("ask", question);
        // A hook hands over its question and the input that a yes would run in one reply.
        if (call_.via == kHook) reply["input"] = std::move(restored.input);
        return reply;
      }
      return Refuse(question +
                    " That needs the user's yes, and this host cannot ask. Refer to the secret by "
                    "its variable or file instead, or leave it out.");
    }
    Remember();
    const std::string reason = question.empty() ? "it goes only where it may" : "the user agreed";
    Record(Severity::kWarning, "restored", fmt::format("{}: {}", Named(secrets_), reason));
    JsonObject reply = Reply("silent", reason);
    reply["input"] = std::move(restored.input);
    return reply;
  }

 private:
  static std::string Named(const std::vector<Secret>& secrets) {
    std::set<std::string> kinds;
    for (const Secret& secret : secrets) kinds.insert(ReplaceAll(secret.kind, "_", " "));
    return ListOf(kinds);
  }

  Status FindSecrets() {
    std::map<std::string, Secret> by_id;
    Json input = use_.input;
    secrets::ForEachString(input, [&](const boost::json::string& text, std::string_view) {
      for (const secrets::Placeholder& found : secrets::FindPlaceholders(text)) {
        by_id.try_emplace(std::string(found.id), std::string(found.text), std::string(found.kind),
                          std::string(found.id));
      }
    });
    if (by_id.empty()) return {};
    if (by_id.size() > kMostSecrets) {
      return Fail(ErrorCode::kTooLarge, "One call can restore at most {} secrets; split it up.",
                  kMostSecrets);
    }
    sightings_.LearnSurroundings();
    const std::vector<Path> files = use_.FilesTouched(call_);
    for (auto& [id, secret] : by_id) {
      // In a file that already holds it, such as a scrubbed log, a placeholder is just text.
      const auto holds_placeholder = [&](const Path& file) {
        return sightings_.Content(file).contains(secret.placeholder);
      };
      sightings_.Recover(id, secret.kind, files);
      if (const auto value = scrubber_.known().ValueOf(id)) {
        secret.value = *value;
        secrets_.push_back(std::move(secret));
      } else if (std::ranges::none_of(files, holds_placeholder)) {
        return Fail(ErrorCode::kNotFound,
                    "{} stands for a secret that can no longer be found in this project. Read the "
                    "file that holds it again, or ask the user for it.",
                    secret.placeholder);
      }
    }
    return {};
  }

  [[nodiscard]] Status CheckArrivesIntact() const {
    if (use_.kind() != ToolKind::kRunsCommand) return {};
    for (const shell::Part& part : use_.AnalyzeCommand(call_).parts) {
      for (const std::string& word : part.words) {
        for (const Secret& secret : secrets_) {
          if (!secrets::WouldMisread(part.words[0], word, secret.placeholder, secret.value))
            continue;
          return Fail(ErrorCode::kInvalid,
                      "The value of {} has characters that {} would misread. Use the edit or write "
                      "tool, or give the placeholder as an argument of its own.",
                      secret.placeholder, part.words[0]);
        }
      }
    }
    return {};
  }

  // `value` as the file needs it in the place of `placeholder`, which lies in `text`.
  std::string Spell(std::string_view text, const secrets::Placeholder& placeholder,
                    std::string_view value) {
    if (std::ranges::all_of(value, secrets::IsNameChar)) return std::string(value);
    const std::string_view lead = text.substr(0, placeholder.begin);
    const std::string_view rest = text.substr(placeholder.begin + placeholder.text.size());
    const Path file = use_.FileWrittenAfter(lead);
    const std::string_view content = sightings_.Content(file);
    std::string before(LastLine(lead));
    std::string after(FirstLine(rest));
    if (use_.kind() == ToolKind::kPatches) before.erase(0, 1);
    // An edit may start and end in the middle of a line.
    for (const char* key : {"oldString", "old_string"}) {
      const auto masked = GetString(use_.input, key);
      if (!masked) continue;
      const std::string old = secrets::Restore(*masked, secrets::Syntax::kPlain, scrubber_.known());
      const size_t at = content.find(old);
      if (at == std::string_view::npos) continue;
      if (!lead.contains('\n')) before.insert(0, LastLine(content.substr(0, at)));
      if (!rest.contains('\n')) after += FirstLine(content.substr(at + old.size()));
    }
    std::string spelled =
        secrets::SpellForFile(value, {ToLower(file.extension().native()), content, before, after});
    // The escaped form is the secret too, and must be masked when the file is next read.
    if (!spelled.contains(value)) {
      scrubber_.Learn(spelled, placeholder.kind);
      escaped_.push_back({spelled, std::string(placeholder.kind), file});
    }
    return spelled;
  }

  JsonObject RestoredInput() {
    using secrets::Syntax;
    Json input = use_.input;
    secrets::ForEachString(input, [&](boost::json::string& text, std::string_view name) {
      // A host shows a command's description and runs nothing from it.
      if (use_.kind() == ToolKind::kRunsCommand && name == "description") return;
      Syntax syntax = use_.kind() == ToolKind::kPatches ? Syntax::kPatch : Syntax::kPlain;
      if (use_.kind() == ToolKind::kRunsCommand && name == "command") syntax = Syntax::kShell;
      secrets::Speller spell;
      if (use_.kind() == ToolKind::kWritesFile || use_.kind() == ToolKind::kPatches) {
        spell = [&](const secrets::Placeholder& placeholder, std::string_view value) {
          return Spell(text, placeholder, value);
        };
      }
      text = secrets::Restore(text, syntax, scrubber_.known(), spell);
    });
    return std::move(input.get_object());
  }

  void FindDestinations(const ToolUse& restored) {
    if (use_.kind() == ToolKind::kPatches) {
      for (Secret& secret : secrets_) {
        secret.destinations = DestinationsOf(call_, use_, secret.placeholder);
      }
      return;
    }
    // From the real input, as the value may itself be a URL or hold a host.
    Destinations destinations = DestinationsOf(call_, restored, {});
    destinations.other_key = scrubber_.IdOf(destinations.other_key).str();
    if (!destinations.other.empty()) {
      // In the words of the masked input, which are cut short.
      const std::string masked = DestinationsOf(call_, use_, {}).other;
      destinations.other = masked.empty() ? "a command that could pass it on" : masked;
    }
    for (Secret& secret : secrets_) secret.destinations = destinations;
  }

  bool MayHold(const Path& file, const Secret& secret) {
    return sightings_.Content(file).contains(secret.value) ||
           (IsWithin(file, call_.project->root) && index::IsGitIgnored(file)) ||
           sightings_.IsOnRecord(secret.value, file);
  }

  // What the user must agree to, or nothing.
  std::string Question() {
    std::set<std::string> places;
    std::vector<Secret> concerned;
    for (const Secret& secret : secrets_) {
      const Destinations& to = secret.destinations;
      const secrets::Scrubbed id = scrubber_.IdOf(secret.value);
      std::set<std::string> needed;
      for (const Path& file : to.files) {
        if (MayHold(file, secret)) continue;
        const Path& root = call_.project->root;
        needed.insert(IsWithin(file, root)
                          ? file.lexically_relative(root).native() + ", which git does not ignore"
                          : file.native() + ", outside the project");
      }
      for (const std::string& host : to.hosts) {
        if (!HasConsent(call_, id, host)) needed.insert(host);
      }
      if (!to.other.empty() && !HasConsent(call_, id, to.other_key)) needed.insert(to.other);
      if (!needed.empty()) concerned.push_back(secret);
      places.merge(needed);
    }
    if (places.empty()) return "";
    return fmt::format("The real {} would go to {}.", Named(concerned), ListOf(places));
  }

  void Remember() {
    std::vector<Sighting> written;
    for (const Secret& secret : secrets_) {
      const Destinations& to = secret.destinations;
      const secrets::Scrubbed id = scrubber_.IdOf(secret.value);
      for (const Path& file : to.files) written.push_back({secret.value, secret.kind, file});
      for (const std::string& host : to.hosts) RememberConsent(call_, id, host);
      if (!to.other.empty()) RememberConsent(call_, id, to.other_key);
    }
    for (const auto& [value, kind, file] : escaped_) written.push_back({value, kind, file});
    sightings_.Record(written);
  }

  void Record(Severity severity, std::string decision, std::string reason) const {
    Audit(call_, {.kind = "scrub",
                  .severity = severity,
                  .subject = use_.tool,
                  .decision = std::move(decision),
                  .reason = std::move(reason)});
  }

  [[nodiscard]] JsonObject Refuse(const std::string& reason) const {
    Record(Severity::kError, "refused", reason);
    return Reply("refuse", reason);
  }

  [[nodiscard]] JsonObject Reply(std::string_view verdict, std::string_view reason) const {
    JsonArray described;
    std::set<std::string> hosts;
    for (const Secret& secret : secrets_) {
      described.push_back(JsonObject{{"kind", secret.kind}, {"placeholder", secret.placeholder}});
      for (const std::string& host : secret.destinations.hosts) {
        hosts.insert(scrubber_.Scrub(host).str());
      }
    }
    return {{"verdict", verdict},
            {"reason", OneLine(scrubber_.Scrub(reason).view(), 1000)},
            {"secrets", std::move(described)},
            {"hosts", ToJsonArray({hosts.begin(), hosts.end()})}};
  }

  const Call& call_;
  const secrets::Scrubber& scrubber_;
  const ToolUse use_;
  Sightings sightings_;
  std::vector<Secret> secrets_;
  std::vector<EscapedSecret> escaped_;
};

Result<JsonObject> RestoreInput(Call& call, const JsonObject& request) {
  if (const auto conversation = GetString(request, "conversation")) call.session = *conversation;
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  return Restoring(call, scrubber, ToolUse::From(call, request))
      .Run(GetBool(request, "confirmed").value_or(false),
           GetBool(request, "canAsk").value_or(true));
}

const Registered<Operation> kRestore({
    .name = "restore",
    .description = "Put the real secrets back into a tool's input, if they may go where it goes.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "required": ["tool", "input"],
      "properties": {
        "conversation": {"type": "string"},
        "tool": {"type": "string"},
        "input": {"type": "object"},
        "cwd": {"type": "string"},
        "canAsk": {"type": "boolean", "description": "If false, what needs a yes is refused"},
        "confirmed": {"type": "boolean", "description": "The user said yes to the last reason"}
      }
    })",
    .offered = kRpc | kHook,
    .handler = RestoreInput,
});

}  // namespace
}  // namespace discern::engine
