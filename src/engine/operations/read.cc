#include "base/strings.h"
#include "base/utf8.h"
#include "engine/activity.h"
#include "engine/conversation.h"
#include "engine/operation.h"
#include "engine/services/paging.h"
#include "engine/services/reading.h"
#include "engine/services/sift.h"
#include "engine/services/snapshots.h"

namespace discern::engine {
namespace {

using pipeline::Rendition;
using pipeline::WorkingSet;

WorkingSet SetFor(const JsonObject& request) {
  return {.query = std::string(Trim(GetString(request, "query").value_or("")))};
}

PageRequest PageRequestOf(const JsonObject& request) {
  return {.offset = static_cast<size_t>(GetInteger(request, "offset").value_or(0)),
          .budget = GetInteger(request, "budget")};
}

Rendition RenditionOf(const JsonObject& request, const WorkingSet& set) {
  const std::string_view format = GetString(request, "format").value_or("auto");
  if (format == "raw") return Rendition::kRaw;
  if (format == "page") return Rendition::kPage;
  if (format == "main") return Rendition::kMain;
  return set.query.empty() ? Rendition::kDirect : Rendition::kAuto;
}

// Runs the fetch stage, which leaves the document as the set's one item.
Status Load(Call& call, const Source& source, Rendition rendition, WorkingSet& set) {
  pipeline::StageRecord stage(set, "fetch");
  DISCERN_ASSIGN(pipeline::Loaded loaded, LoadSource(call, source, rendition));
  if (!loaded.remark.empty()) set.notes.push_back(stage->note = loaded.remark);
  set.Add({std::move(loaded.document)});
  return {};
}

Result<JsonObject> SiftFrom(Call& call, WorkingSet set, const PageRequest& page) {
  std::string& text = set.items.front().document.text;
  text.erase(0, FirstCodePoints(text, page.offset).size());
  return Sift(call, std::move(set),
              {.budget = page.budget, .named_by_user = page.named_by_user, .any_age = true});
}

Result<JsonObject> ReadAgain(Call& call, Snapshot snapshot, PageRequest page, WorkingSet set) {
  page.id = snapshot.id;
  if (!set.query.empty()) set.Add({std::move(snapshot.document)});
  DISCERN_ASSIGN(JsonObject reply, set.query.empty()
                                       ? PageReply(call, snapshot.document, page, std::move(set))
                                       : SiftFrom(call, std::move(set), page));
  CountActivity(call, kCharsRecalled,
                static_cast<int64_t>(CountCodePoints(GetString(reply, "text").value_or(""))));
  return reply;
}

// Keeps a text of several pages. Offsets must mean the same on every page, so even the first is
// served from the stored copy.
void KeepForPaging(Call& call, const std::string& name, search::Document& document,
                   PageRequest& page, WorkingSet& set) {
  auto snapshot = TakeSnapshot(call, name, document);
  if (!snapshot) {
    call.notify(snapshot.error().message);
    set.notes.emplace_back("No snapshot could be stored, so each page is read afresh.");
    return;
  }
  if (snapshot->document.text != document.text) {
    set.notes.emplace_back("Secrets in this text are masked, since it is stored for paging.");
  }
  document.text = std::move(snapshot->document.text);
  page.id = std::move(snapshot->id);
}

Result<JsonObject> Read(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const Source source,
                 ResolveSource(call, GetString(request, "source").value_or("")));
  WorkingSet set = SetFor(request);
  PageRequest page = PageRequestOf(request);
  const Rendition rendition = RenditionOf(request, set);
  const auto keeps_all = [&](std::string_view url) {
    return IsStillNamed(source, url) || (call.via == kCli && rendition == Rendition::kRaw);
  };

  const std::string name =
      fmt::format("{} {}", GetString(request, "format").value_or("auto"), source.address);
  const bool continues = page.offset > 0 && source.kind != Source::Kind::kStandardInput;
  if (auto snapshot = continues ? FindSnapshot(call, name) : std::nullopt) {
    page.named_by_user = keeps_all(snapshot->document.url);
    return ReadAgain(call, *std::move(snapshot), page, std::move(set));
  }

  DISCERN_TRY(Load(call, source, rendition, set));
  page.named_by_user = keeps_all(set.items.front().document.url);
  if (!set.query.empty()) return SiftFrom(call, std::move(set), page);
  search::Document document = std::move(set.items.front().document);
  if (page.offset == 0 && FitsOnePage(call, document.text, page.budget)) {
    ForgetSnapshot(call, name);
  } else {
    KeepForPaging(call, name, document, page, set);
  }
  return PageReply(call, document, page, std::move(set));
}

Result<JsonObject> Recall(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(Snapshot snapshot,
                 RecallSnapshot(call, Trim(GetString(request, "id").value_or(""))));
  PageRequest page = PageRequestOf(request);
  page.named_by_user = UserNamed(call, snapshot.document.url);
  return ReadAgain(call, std::move(snapshot), page, SetFor(request));
}

const Registered<Operation> kRead({
    .name = "read",
    .description =
        "Read a web page or PDF as Markdown. With a query, returns only the passages that "
        "answer it; without one, the whole text, a page at a time.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["source"],
      "properties": {
        "source": {"type": "string", "minLength": 1, "maxLength": 8192, "description": "The URL, or a path where files may be read"},
        "query": {"type": "string", "maxLength": 20000, "description": "What you want to learn from it"},
        "offset": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The next offset that the last page gave"},
        "budget": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The most characters to return"},
        "format": {"enum": ["auto", "main", "page", "raw"], "description":
          "main: convert the HTML even if the server offers Markdown; page: keep navigation and comments too; raw: the exact source"}}})",
    .handler = Read,
});

const Registered<Operation> kRecall({
    .name = "recall",
    .description = "Bring back text that was left out, by its id. With a query, returns only the "
                   "passages that answer it; without one, the whole text, a page at a time.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["id"],
      "properties": {
        "id": {"type": "string", "minLength": 1, "maxLength": 100},
        "query": {"type": "string", "maxLength": 20000, "description": "What you want to learn from it"},
        "offset": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The next offset that the last page gave"},
        "budget": {"type": "integer", "minimum": 0, "maximum": 1e9, "description": "The most characters to return"}}})",
    .handler = Recall,
});

}  // namespace
}  // namespace discern::engine
