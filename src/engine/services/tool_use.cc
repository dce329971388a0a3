#include "engine/services/tool_use.h"

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "net/url.h"
#include "secrets/characters.h"

namespace discern::engine {
namespace {

using secrets::IsListed;

std::string_view FirstString(const JsonObject& input,
                             std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto value = GetString(input, key)) return *value;
  }
  return {};
}

std::string_view PathOf(const JsonObject& input) {
  return FirstString(input, {"path", "filePath", "file_path", "notebook_path"});
}

std::optional<std::string_view> FileOfHeader(std::string_view line) {
  for (const std::string_view header :
       {"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"}) {
    if (line.starts_with(header)) return Trim(line.substr(header.size()));
  }
  return std::nullopt;
}

// The files of the sections of a patch that hold `word`. An empty path stands for no section.
std::vector<std::string_view> PatchedFiles(const JsonObject& input, std::string_view word) {
  std::vector<std::string_view> files;
  std::string_view file;
  for (const std::string_view line :
       SplitLines(FirstString(input, {"patchText", "patch", "input", "command"}))) {
    file = FileOfHeader(line).value_or(file);
    if (line.contains(word) && (files.empty() || files.back() != file)) files.push_back(file);
  }
  return files;
}

// Whether all that `effect` does with data is accounted for by a file or a host that it names.
bool IsAccountedFor(const shell::Effect& effect) {
  using shell::Action;
  if (effect.action == Action::kList || effect.action == Action::kRead ||
      effect.action == Action::kDelete) {
    return true;
  }
  const bool has_target = effect.action == Action::kWrite || effect.action == Action::kFetch ||
                          effect.action == Action::kSend || effect.action == Action::kQuery;
  return has_target && !effect.target.empty() &&
         effect.target.find_first_of("*?[") == std::string::npos;
}

Destinations CommandDestinations(const Call& call, const ToolUse& use) {
  const shell::Analysis analysis = use.AnalyzeCommand(call);
  Destinations destinations;
  if (!analysis.fault.empty()) destinations.other = "a command that could not be analysed";
  for (const shell::Part& part : analysis.parts) {
    for (const shell::Effect& effect : part.effects) {
      if (!IsAccountedFor(effect)) {
        if (!destinations.other.empty()) continue;
        destinations.other = fmt::format("`{}`, which could pass it on", OneLine(part.text, 80));
      } else if (effect.action == shell::Action::kWrite) {
        destinations.files.insert(effect.target);
      }
    }
  }
  for (std::string& host : analysis.Hosts()) destinations.hosts.insert(std::move(host));
  destinations.other_key = fmt::format("command\n{}\n{}", use.cwd.native(),
                                       GetString(use.input, "command").value_or(""));
  return destinations;
}

}  // namespace

ToolKind KindOfTool(std::string_view tool) {
  const std::string name = ToLower(tool);
  if (IsListed(name, " read grep glob list ls ")) return ToolKind::kReadsFiles;
  if (IsListed(name, " write edit multiedit notebookedit ")) return ToolKind::kWritesFile;
  if (IsListed(name, " patch apply_patch ")) return ToolKind::kPatches;
  if (IsListed(name, " shell bash ")) return ToolKind::kRunsCommand;
  if (name == "webfetch") return ToolKind::kFetches;
  const bool needs_none =
      name.starts_with("jev_") || name.starts_with("mcp__discern__") ||
      IsListed(name,
               " task agent subagent todowrite question askuserquestion skill recall"
               " websearch web_search exitplanmode update_plan ");
  return needs_none ? ToolKind::kNeedsNoSecret : ToolKind::kOther;
}

ToolUse ToolUse::From(const Call& call, const JsonObject& request) {
  ToolUse use = {std::string(GetString(request, "tool").value_or("")), GetObject(request, "input"),
                 call.project->root};
  if (const auto cwd = GetString(request, "cwd")) use.cwd = use.Resolve(*cwd);
  if (const auto workdir = GetString(use.input, "workdir");
      workdir && use.kind() == ToolKind::kRunsCommand) {
    use.cwd = use.Resolve(*workdir);
  }
  return use;
}

Path ToolUse::Resolve(std::string_view path) const {
  constexpr int kMostLinks = 40;
  Path resolved = cwd / ExpandHome(path);
  std::error_code error;
  // weakly_canonical stops at a link to a file that does not exist yet; a write would not.
  for (int links = 0; links < kMostLinks; ++links) {
    const Path canonical = std::filesystem::weakly_canonical(resolved, error);
    if (!error) resolved = canonical;
    const Path target = std::filesystem::read_symlink(resolved, error);
    if (error) break;
    resolved = resolved.parent_path() / target;
  }
  return resolved;
}

shell::Analysis ToolUse::AnalyzeCommand(const Call& call) const {
  const std::optional<std::string_view> command = GetString(input, "command");
  if (!command) return {.fault = "it is not text"};
  return shell::Analyze(*command, {.cwd = cwd.native(), .workspace = call.project->root.native()});
}

std::vector<Path> ToolUse::FilesTouched(const Call& call) const {
  std::vector<Path> files;
  if (kind() == ToolKind::kRunsCommand) {
    for (const shell::Part& part : AnalyzeCommand(call).parts) {
      for (const shell::Effect& effect : part.effects) {
        const bool touches =
            effect.action == shell::Action::kRead || effect.action == shell::Action::kWrite;
        if (touches && effect.target.starts_with('/')) files.emplace_back(effect.target);
      }
    }
  } else if (kind() == ToolKind::kPatches) {
    for (const std::string_view file : PatchedFiles(input, "")) files.push_back(Resolve(file));
  } else if (!PathOf(input).empty()) {
    files.push_back(Resolve(PathOf(input)));
  }
  return files;
}

Path ToolUse::FileWrittenAfter(std::string_view lead) const {
  std::string_view file = PathOf(input);
  if (kind() == ToolKind::kPatches) {
    for (const std::string_view line : SplitLines(lead)) file = FileOfHeader(line).value_or(file);
  }
  return Resolve(file);
}

Destinations DestinationsOf(const Call& call, const ToolUse& use, std::string_view word) {
  Destinations the_tool = {.other = fmt::format("the tool {}", OneLine(use.tool, 80)),
                           .other_key = "tool\n" + use.tool};
  switch (use.kind()) {
    case ToolKind::kReadsFiles:
    case ToolKind::kNeedsNoSecret:
      return {};
    case ToolKind::kRunsCommand:
      return CommandDestinations(call, use);
    case ToolKind::kWritesFile:
      if (PathOf(use.input).empty()) return the_tool;
      return {.files = {use.Resolve(PathOf(use.input))}};
    case ToolKind::kPatches: {
      Destinations destinations;
      for (const std::string_view file : PatchedFiles(use.input, word)) {
        if (file.empty()) return the_tool;
        destinations.files.insert(use.Resolve(file));
      }
      if (destinations.files.empty()) return the_tool;
      return destinations;
    }
    default: {
      Destinations destinations = the_tool;
      for (const auto& member : use.input) {
        if (!member.value().is_string()) continue;
        const Result<net::Url> url = net::ParseUrl(member.value().get_string());
        if (!url || !member.value().get_string().subview().contains("://")) continue;
        if (use.kind() == ToolKind::kFetches && member.key() == "url")
          return {.hosts = {url->host}};
        destinations.hosts.insert(url->host);
      }
      return destinations;
    }
  }
}

}  // namespace discern::engine
