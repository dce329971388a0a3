#include <algorithm>
#include <map>
#include <set>

#include "base/strings.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/consent.h"
#include "engine/services/fixtures.h"
#include "engine/services/secrets.h"
#include "engine/services/sightings.h"
#include "engine/services/tool_use.h"
#include "secrets/known_values.h"
#include "secrets/placeholder.h"

namespace discern::engine {
namespace {

using secrets::Finding;

// Past this many secrets in one string it is a dump, and looking up where each lies is not worth
// it.
constexpr size_t kMostSecretsLocated = 500;

// What a project remembers between calls.
struct Memory {
  secrets::KnownValues fixtures{4 * kMiB};
  secrets::KnownValues reported{4 * kMiB};  // The ids that the user has been told of.
};

struct Piece {
  boost::json::string* text = nullptr;
  std::vector<Finding> findings;
};

struct Item {
  const JsonObject* request = nullptr;
  Json content;
  std::vector<Piece> pieces;
};

// The file that a search tool names for the match at `position`: at the start of its line, or on a
// line of its own above.
std::vector<std::string_view> PathsNamedFor(std::string_view text, size_t position) {
  constexpr size_t kReach = 4096;
  const size_t from = position - std::min(position, kReach);
  const std::string_view before = text.substr(from, position - from);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  std::vector<std::string_view> paths;
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    paths.push_back(line.substr(0, colon));
  }
  if (const size_t heading = before.rfind(":\n"); heading != std::string_view::npos) {
    const std::string_view above = before.substr(0, heading);
    paths.push_back(above.substr(above.rfind('\n') + 1));
  }
  return paths;
}

class Masking {
 public:
  Masking(Call& call, const secrets::Scrubber& scrubber, Memory& memory)
      : call_(call), scrubber_(scrubber), memory_(memory), sightings_(call, scrubber) {}

  // Every item is read before any is masked, since a later one may give away an earlier one's
  // value.
  Result<JsonObject> Run(const JsonArray& requests) {
    sightings_.LearnSurroundings();
    std::vector<Item> items(requests.size());
    for (size_t i = 0; i < items.size(); ++i) DISCERN_TRY(Read(requests[i].as_object(), items[i]));
    sightings_.Record(seen_);
    for (Item& item : items) Learn(item);
    JsonArray replies;
    for (Item& item : items) replies.push_back(Mask(item));
    JsonObject reply{{"count", count_}, {"notice", secrets::kPlaceholderNotice}};
    reply["items"] = std::move(replies);
    reply["fresh"] = std::move(fresh_);
    return reply;
  }

 private:
  Status Read(const JsonObject& request, Item& item) {
    item.request = &request;
    if (const Json* content = request.if_contains(request.contains("text") ? "text" : "value")) {
      item.content = *content;
    }
    bool has_findings = false;
    secrets::ForEachString(item.content, [&](boost::json::string& text, std::string_view name) {
      item.pieces.push_back({&text, scrubber_.Detect(text, name)});
      has_findings = has_findings || !item.pieces.back().findings.empty();
    });
    if (GetString(request, "role") == "user" && item.content.is_string()) {
      return NotePastedSecrets(call_, item.content.get_string());
    }
    if (has_findings) Locate(item);
    return {};
  }

  // Finds the files that really hold an item's secrets, among those that it or its tool call names.
  void Locate(const Item& item) {
    const ToolUse use = ToolUse::From(call_, *item.request);
    const std::vector<Path> touched = use.FilesTouched(call_);
    for (const Piece& piece : item.pieces) {
      if (piece.findings.size() > kMostSecretsLocated) continue;
      for (const Finding& finding : piece.findings) {
        std::set<Path> files(touched.begin(), touched.end());
        for (const std::string_view path : PathsNamedFor(*piece.text, finding.begin)) {
          files.insert(use.Resolve(path));
        }
        const std::string_view value = finding.In(*piece.text);
        for (const Path& file : files) {
          if (!sightings_.Content(file).contains(value)) continue;
          if (IsFixture(file)) {
            memory_.fixtures.Add(value, {});
          } else {
            scrubber_.Learn(value, finding.kind);
            seen_.push_back({value, finding.kind, file});
          }
        }
      }
    }
  }

  bool IsFixture(const Path& file) {
    const auto [entry, is_new] = is_fixture_.try_emplace(file);
    if (is_new) entry->second = IsCommittedFixture(file, sightings_.Content(file));
    return entry->second;
  }

  // A fixture's value that also lies in another file is known by now, and so is masked regardless.
  void Learn(Item& item) const {
    for (Piece& piece : item.pieces) {
      std::erase_if(piece.findings, [&](const Finding& finding) {
        const std::string_view value = finding.In(*piece.text);
        return memory_.fixtures.Contains(value) && !scrubber_.known().Contains(value);
      });
      for (const Finding& finding : piece.findings) {
        scrubber_.Learn(finding.In(*piece.text), finding.kind);
      }
    }
  }

  Json Mask(Item& item) {
    const size_t count_before = count_;
    const std::string_view place = GetString(*item.request, "tool").value_or("conversation");
    std::set<std::string> fresh_kinds;
    size_t fresh_count = 0;
    for (Piece& piece : item.pieces) {
      const std::string_view text = *piece.text;
      const std::vector<Finding> findings = scrubber_.WithRepeats(text, std::move(piece.findings));
      if (findings.empty()) continue;
      count_ += findings.size();
      for (const Finding& finding : findings) {
        scrubber_.Learn(finding.In(text), finding.kind);  // Overlaps may have made a longer one.
        const secrets::Scrubbed id = scrubber_.IdOf(finding.In(text));
        if (!memory_.reported.Add(id.view(), {})) continue;
        ++fresh_count;
        fresh_kinds.emplace(finding.kind);
        fresh_.push_back(
            JsonObject{{"kind", finding.kind},
                       {"placeholder", secrets::FormatPlaceholder(finding.kind, id.view())},
                       {"tool", place}});
      }
      *piece.text = scrubber_.Replace(text, findings);
    }
    if (fresh_count > 0) {
      const std::vector<std::string> kinds(fresh_kinds.begin(), fresh_kinds.end());
      Audit(call_,
            {.kind = "scrub",
             .severity = Severity::kWarning,
             .subject = std::string(place),
             .decision = "masked",
             .reason = fmt::format("{}: {}", Plural(fresh_count, "secret"), Join(kinds, ", ")),
             .detail = {{"count", fresh_count}}});
    }
    if (count_ == count_before) return nullptr;
    JsonObject reply;
    reply[item.request->contains("text") ? "text" : "value"] = std::move(item.content);
    return reply;
  }

  Call& call_;
  const secrets::Scrubber& scrubber_;
  Memory& memory_;
  Sightings sightings_;
  std::vector<Sighting> seen_;
  std::map<Path, bool> is_fixture_;
  size_t count_ = 0;
  JsonArray fresh_;
};

Result<JsonObject> MaskItems(Call& call, const JsonObject& request) {
  const JsonArray& items = GetArray(request, "items");
  if (!call.config().Enabled("scrub")) {
    return JsonObject{
        {"items", JsonArray(items.size())}, {"count", 0}, {"fresh", JsonArray()}, {"notice", ""}};
  }
  if (const auto conversation = GetString(request, "conversation")) call.session = *conversation;
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  DISCERN_ASSIGN(const auto memory,
                 call.engine.services.Get<Memory>([] { return std::make_shared<Memory>(); },
                                                  SecretsScope(call)));
  return Masking(call, scrubber, *memory).Run(items);
}

const Registered<Operation> kMask({
    .name = "mask",
    .description = "Mask the secrets in what a model is about to read, so that `restore` can put "
                   "them back.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "required": ["items"],
      "properties": {
        "conversation": {"type": "string"},
        "items": {
          "type": "array",
          "items": {
            "type": "object",
            "additionalProperties": false,
            "properties": {
              "text": {"type": "string"},
              "value": {"description": "Any JSON, instead of text; each of its strings is masked"},
              "role": {
                "enum": ["user", "assistant", "tool", "system"],
                "description": "user only for what the user typed, which can give consent"
              },
              "tool": {"type": "string", "description": "The tool that produced it"},
              "input": {"type": "object", "description": "That tool's input"},
              "cwd": {"type": "string"}
            }
          }
        }
      }
    })",
    .offered = kRpc | kHook,
    .handler = MaskItems,
});

}  // namespace
}  // namespace discern::engine
