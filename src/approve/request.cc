#include "approve/request.h"

#include "base/strings.h"
#include "shell/paths.h"
#include "shell/patterns.h"

namespace discern::approve {
namespace {

using shell::Action;
using shell::IsOneOf;

void CollectStrings(std::string_view name, const Json& value,
                    std::vector<shell::ToolArgument>& arguments) {
  if (value.is_string()) {
    arguments.push_back({std::string(name), std::string(value.get_string())});
  } else if (value.is_array()) {
    for (const Json& item : value.get_array()) CollectStrings(name, item, arguments);
  } else if (value.is_object()) {
    for (const auto& [key, member] : value.get_object()) CollectStrings(key, member, arguments);
  }
}

// A search's resource is its pattern; what it opens is in its arguments.
std::vector<std::string> SearchedPaths(const Request& request) {
  const std::string folder(GetString(request.input, "path").value_or("."));
  std::vector<std::string> paths = {folder};
  for (const std::string_view key : {"include", "glob"}) {
    const auto files = GetString(request.input, key);
    if (files && !files->starts_with('!')) paths.push_back(folder + "/" + std::string(*files));
  }
  return paths;
}

shell::Analysis FileAccess(Action action, const std::vector<std::string>& paths,
                           const Request& request) {
  shell::Analysis analysis;
  if (paths.empty()) analysis.fault = "it names no file";
  for (const std::string& path : paths) {
    shell::Part part = shell::AnalyzeFileAccess(action, path, request.surroundings);
    // Given a folder, the read tool only lists it.
    if (request.action == "read" && !part.effects.empty() &&
        shell::IsDirectory(part.effects[0].target)) {
      part = shell::AnalyzeFileAccess(Action::kList, path, request.surroundings);
    }
    analysis.parts.push_back(std::move(part));
  }
  return analysis;
}

}  // namespace

std::string CommonAction(std::string_view action) {
  const std::string lower = ToLower(action);
  if (IsOneOf(lower, {"shell", "bash"})) return "shell";
  if (IsOneOf(lower, {"edit", "write", "patch", "apply_patch", "multiedit", "notebookedit"}))
    return "edit";
  const bool is_known = IsOneOf(lower, {"read", "grep", "glob", "list"}) || IsHarmlessAction(lower);
  return is_known ? lower : std::string(action);
}

bool IsHarmlessAction(std::string_view action) {
  return IsOneOf(action, {"webfetch", "websearch", "skill", "subagent", "question", "todowrite"});
}

bool IsHostsQuestion(std::string_view action) {
  return IsOneOf(action, {"external_directory", "doom_loop"});
}

shell::Analysis Examine(const Request& request) {
  const std::string& action = request.action;
  if (IsHostsQuestion(action)) return {};
  if (action == "shell") return shell::Analyze(Join(request.resources, "\n"), request.surroundings);
  if (action == "read") return FileAccess(Action::kRead, request.resources, request);
  if (action == "edit") return FileAccess(Action::kWrite, request.resources, request);
  if (action == "grep") return FileAccess(Action::kRead, SearchedPaths(request), request);
  if (action == "glob" || action == "list")
    return FileAccess(Action::kList, SearchedPaths(request), request);

  std::vector<shell::ToolArgument> arguments;
  CollectStrings("", request.input, arguments);
  shell::Analysis analysis;
  if (!IsHarmlessAction(action))
    analysis = shell::AnalyzeToolCall(action, arguments, request.surroundings);
  for (const std::string& resource : request.resources) {
    if (resource.starts_with("file://")) {
      analysis.parts.push_back(
          shell::AnalyzeFileAccess(Action::kRead, resource.substr(7), request.surroundings));
    }
  }
  return analysis;
}

}  // namespace discern::approve
