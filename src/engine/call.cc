#include "engine/call.h"

#include "base/utf8.h"

namespace discern::engine {

Result<std::shared_ptr<Project>> Project::Open(const Path& root, const JsonObject& options) {
  std::error_code error;
  Path resolved = std::filesystem::canonical(root, error);
  if (error) {
    return Fail(ErrorCode::kNotFound, "cannot open the project {}: {}", OneLine(root.native()),
                error.message());
  }
  DISCERN_ASSIGN(Config config, Config::Load(resolved, options));
  return std::shared_ptr<Project>(new Project{std::move(resolved), std::move(config), {}});
}

Result<Path> Call::ResolvePath(std::string_view path) const {
  const Path given = project->root / ExpandHome(path);
  std::error_code error;
  Path resolved = std::filesystem::weakly_canonical(given, error);
  // The links behind /dev/stdin and <(command) lead to no name, yet can be read.
  if (via == kCli) return error ? given : resolved;
  // A ".." after a missing folder is taken by name, which can uncover a further link.
  if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
  if (error || path.contains('\0') || !IsWithin(resolved, project->root)) {
    return Fail(ErrorCode::kDenied, "{} is outside the project {}", OneLine(path),
                project->root.native());
  }
  return resolved;
}

}  // namespace discern::engine
