#include "engine/services/paging.h"

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "engine/services/documents.h"
#include "engine/services/screen.h"
#include "engine/services/sift.h"

namespace discern::engine {
namespace {

// Hosts also cut output at 2,000 lines. This many go with the default `pageBytes`, and grow with
// it.
constexpr size_t kBytesForALine = 25;
// Text screened on either side of a page, so that no offset can slip between the words of a
// finding.
constexpr size_t kContextBytes = 2000;
constexpr size_t kLongestTitle = 200;
constexpr size_t kLongestUrl = 500;

// The bytes at the start of `text` that one page may hold.
size_t RoomIn(const Call& call, std::string_view text, std::optional<size_t> budget) {
  if (budget) return FirstCodePoints(text, *budget).size();
  const auto bytes =
      static_cast<size_t>(GetInteger(call.config().Section("read"), "pageBytes").value_or(0));
  size_t end = 0;
  for (size_t lines = bytes / kBytesForALine; lines > 0 && end < std::min(bytes, text.size());
       --lines) {
    end = std::min(text.find('\n', end), text.size() - 1) + 1;
  }
  return end <= bytes ? end : CodePointStart(text, bytes);
}

// The best place to stop in the last quarter of the first `room` bytes.
size_t CutWithin(std::string_view text, size_t room) {
  if (room >= text.size()) return text.size();
  for (const std::string_view boundary : {"\n\n", "\n", " "}) {
    const size_t at = text.substr(0, room).rfind(boundary);
    if (at != std::string_view::npos && at >= room - room / 4) return at + boundary.size();
  }
  return CodePointStart(text, room);
}

// The findings within [begin, end), as a report on that part alone.
screen::Report PartOf(const screen::Report& report, size_t begin, size_t end) {
  screen::Report part{.screened = end - begin};
  for (screen::Finding finding : report.findings) {
    if (finding.range.end <= begin || finding.range.begin >= end) continue;
    finding.range = {std::max(finding.range.begin, begin) - begin,
                     std::min(finding.range.end, end) - begin};
    part.findings.push_back(std::move(finding));
  }
  return part;
}

struct Page {
  std::string text;   // with its markers
  size_t length = 0;  // of the part of the source that it covers, in bytes
  std::string notice;
};

// `window` was screened, and the page starts at `begin` in it. Markers take room, so the page
// shrinks until it fits with them.
Result<Page> FitPage(const Call& call, std::string_view window, size_t begin, size_t length,
                     const Screened& screened, std::optional<size_t> budget) {
  if (screened.report.screened < begin + length) {
    if (screened.report.screened <= begin) {
      return Fail(ErrorCode::kTimeout, "screening ran out of time; raise screen.timeoutMs");
    }
    length = screened.report.screened - begin;
  }
  const std::string_view rest = window.substr(begin);
  for (;;) {
    const screen::Report part = PartOf(screened.report, begin, begin + length);
    std::string text = screen::Apply(rest.substr(0, length), part, screened.handling);
    const size_t excess = text.size() - RoomIn(call, text, budget);
    if (excess == 0) {
      const bool left_in = screened.handling == screen::Handling::kNoticeOnly;
      return Page{std::move(text), length, left_in ? screen::Notice(part) : screened.notice};
    }
    length = CutWithin(rest, length - std::min(excess, (length + 1) / 2));
    if (length == 0) {
      return Fail(ErrorCode::kInvalid,
                  "the budget is too small for a screening marker; give at least 100");
    }
  }
}

std::string DescribeExtent(const PageRequest& request, size_t end, size_t total) {
  if (request.offset == 0 && end == total)
    return fmt::format("All {}.", Plural(total, "character"));
  std::string extent = fmt::format("Characters {}-{} of {}.", request.offset, end, total);
  if (end == total) return extent + " This is the end.";
  extent += fmt::format(" Next offset: {}", end);
  return extent + (request.id.empty() ? "." : fmt::format(" (recall id {}).", request.id));
}

}  // namespace

bool FitsOnePage(const Call& call, std::string_view text, std::optional<size_t> budget) {
  return RoomIn(call, text, budget) == text.size();
}

Result<JsonObject> PageReply(Call& call, const search::Document& document,
                             const PageRequest& request, pipeline::WorkingSet set) {
  const std::string_view whole = document.text;
  const size_t total = CountCodePoints(whole);
  if (request.offset > total) {
    return Fail(ErrorCode::kInvalid, "offset {} is past the end: the text has {}", request.offset,
                Plural(total, "character"));
  }
  const size_t begin = FirstCodePoints(whole, request.offset).size();
  const std::string_view rest = whole.substr(begin);
  const size_t length = CutWithin(rest, RoomIn(call, rest, request.budget));
  const size_t from = CodePointStart(whole, begin - std::min(begin, kContextBytes));
  const size_t to = CodePointStart(whole, std::min(begin + length + kContextBytes, whole.size()));
  const std::string_view window = whole.substr(from, to - from);
  const std::string title = OneLine(document.title, kLongestTitle);
  const std::string url = OneLine(document.url, kLongestUrl);

  set.items.clear();
  set.Add(
      {{document.url, document.title, std::string(rest.substr(0, length)), document.published}});
  std::vector<Screened> screened;
  {
    pipeline::StageRecord stage(set, "screen");
    std::vector<ScreenInput> inputs;
    for (const std::string_view text : {std::string_view(title), std::string_view(url), window}) {
      inputs.push_back({text, document.url, request.named_by_user});
    }
    DISCERN_ASSIGN(screened, ScreenTexts(call, inputs, ""));
    const JsonArray& findings = screened.back().findings;
    stage->note = findings.empty() ? "nothing found" : Plural(findings.size(), "finding");
    if (!screened.back().degraded.empty()) stage->details["degraded"] = screened.back().degraded;
    if (!findings.empty()) set.items.front().evidence["findings"] = findings;
  }
  DISCERN_ASSIGN(const Page page,
                 FitPage(call, window, begin - from, length, screened.back(), request.budget));
  const std::string& notice = page.notice.empty() ? screened.front().notice : page.notice;
  if (!notice.empty()) set.notes.push_back(notice);

  const search::Document shown{screened[1].text, screened[0].text, page.text, document.published};
  const size_t end = request.offset + CountCodePoints(rest.substr(0, page.length));
  std::string heading = DescribeExtent(request, end, total) + '\n';
  if (!shown.title.empty()) heading += shown.title + '\n';
  if (!shown.url.empty()) heading += shown.url + '\n';
  if (shown.published) heading += fmt::format("Published: {}\n", FormatDay(*shown.published));
  for (const std::string& note : set.notes) heading += note + '\n';

  JsonObject reply{{"total", total}, {"offset", request.offset}};
  if (end < total) reply["next"] = end;
  if (!request.id.empty()) reply["id"] = request.id;
  reply["results"] = JsonArray{ToWire(shown)};
  reply["text"] = heading + '\n' + page.text;
  reply["notes"] = ToJsonArray(set.notes);
  DISCERN_ASSIGN(reply["trace"], RecordTrace(call, set));
  return reply;
}

}  // namespace discern::engine
