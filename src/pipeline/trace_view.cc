#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "pipeline/trace.h"

namespace discern::pipeline {
namespace {

constexpr size_t kWidth = 92;

Volume VolumeAt(const JsonObject& object, std::string_view key) {
  const JsonObject& volume = GetObject(object, key);
  return {static_cast<size_t>(GetInteger(volume, "items").value_or(0)),
          static_cast<size_t>(GetInteger(volume, "chars").value_or(0))};
}

std::string Text(const JsonObject& object, std::string_view key, size_t limit = kWidth) {
  return OneLine(GetString(object, key).value_or(""), limit);
}

std::string Duration(const JsonObject& object, std::string_view key) {
  const double ms = GetNumber(object, key).value_or(0);
  return ms < 1000 ? fmt::format("{:.{}f} ms", ms, ms < 10 ? 1 : 0)
                   : fmt::format("{:.1f} s", ms / 1000);
}

// "relevance 0.7 · junk 0": the members that are scores, whatever check they came from.
std::string Scores(const JsonObject& object, std::initializer_list<std::string_view> except) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : object) {
    if (std::ranges::count(except, std::string_view(key)) > 0) continue;
    if (value.is_number()) parts.push_back(fmt::format("{} {}", OneLine(key), ToJson(value)));
    if (value.is_null()) parts.push_back(fmt::format("{} unknown", OneLine(key)));
    if (key == "scores" && value.is_object()) parts.push_back(Scores(value.get_object(), {}));
  }
  return Join(parts, " · ");
}

std::string RenderStage(size_t number, const JsonObject& stage) {
  const Volume in = VolumeAt(stage, "in");
  const Volume out = VolumeAt(stage, "out");
  std::string text =
      fmt::format("  {}  {:<12} {}{} · {} chars · {}", number, Text(stage, "name"),
                  in.items == 0 ? "" : fmt::format("{} → ", in.items), Plural(out.items, "result"),
                  ShortCount(out.chars), Duration(stage, "ms"));
  const std::string details =
      Scores(stage, {"ms", "passages", "skimmed", "read", "passagesTotal", "passagesKept"});
  const std::string usage = Scores(GetObject(stage, "usage"), {});
  const std::string failed =
      stage.contains("failed") ? "FAILED: " + Text(stage, "failed", 400) : "";
  for (const std::string& line : {Text(stage, "note", 400), details, usage, failed}) {
    if (!line.empty()) text += "\n       " + line;
  }
  for (const auto& [id, question] : GetObject(stage, "questions")) {
    const JsonObject& asked = question.as_object();
    text += fmt::format("\n       {} ×{}: {}", OneLine(id), GetInteger(asked, "asked").value_or(0),
                        Text(asked, "instructions", 400));
  }
  return text + '\n';
}

std::string RenderResult(const JsonObject& result) {
  std::string verdict = result.contains("fallback") ? "fallback" : Text(result, "reason");
  if (const auto original = GetInteger(result, "duplicateOf")) {
    verdict += fmt::format(" of #{} by {}", *original, Text(result, "matchedBy"));
  }
  std::string text =
      fmt::format("  #{} {}{}{}\n     {}\n     {}\n", GetInteger(result, "index").value_or(0),
                  verdict, verdict.empty() ? "" : ": ", Text(result, "title", 70),
                  Text(result, "url"), Scores(result, {"index", "duplicateOf"}));
  for (const Json& entry : GetArray(result, "findings")) {
    const JsonObject& finding = entry.as_object();
    text += fmt::format("     {} {}: {} ({}, id {})\n", Text(finding, "verdict"),
                        Text(finding, "rule"), Text(finding, "reason"),
                        Scores(finding, {"line", "start", "end"}), Text(finding, "id"));
  }
  if (GetBool(result, "kept") != true) return text;
  for (const Json& entry : GetArray(result, "passages")) {
    const JsonObject& passage = entry.as_object();
    text += fmt::format("       {} {}\n", GetBool(passage, "kept") == true ? "kept" : "cut ",
                        Scores(passage, {"start", "end"}));
  }
  return text;
}

}  // namespace

std::string SummarizeTrace(const JsonObject& trace) {
  const Volume found = VolumeAt(trace, "found");
  const Volume returned = VolumeAt(trace, "returned");
  const size_t cut = found.chars - std::min(found.chars, returned.chars);
  return fmt::format("{} found · {} left out · {} returned · {}→{} chars ({}% cut) · {}",
                     found.items, found.items - returned.items, returned.items,
                     ShortCount(found.chars), ShortCount(returned.chars),
                     100 * cut / std::max<size_t>(found.chars, 1), Duration(trace, "totalMs"));
}

std::string RenderTrace(const JsonObject& trace) {
  std::string text = fmt::format("{}\n{}\n{}\n\nPIPELINE\n", Text(trace, "query"),
                                 Text(trace, "startedAt"), SummarizeTrace(trace));
  size_t number = 0;
  for (const Json& stage : GetArray(trace, "stages"))
    text += RenderStage(++number, stage.as_object());
  if (GetBool(trace, "screened") != true) text += "  The text was not screened.\n";
  for (const bool kept : {true, false}) {
    std::string heading = kept ? "\nKEPT\n" : "\nLEFT OUT\n";
    for (const Json& result : GetArray(trace, "results")) {
      if (GetBool(result.as_object(), "kept") != kept) continue;
      text += std::exchange(heading, "") + RenderResult(result.as_object());
    }
  }
  return text;
}

}  // namespace discern::pipeline
