#include "shell/step.h"

#include <fmt/core.h>

#include <algorithm>

#include "shell/catalog.h"

namespace discern::shell {
namespace {

constexpr std::size_t kCostOfPath = 500;
// Repeats are nearly always neighbours, and a full search would be quadratic.
constexpr std::ptrdiff_t kRepeatWindow = 16;

template <typename T>
void AppendUnlessRecent(std::vector<T>& items, T item) {
  const auto recent = items.end() - std::min(kRepeatWindow, std::ssize(items));
  if (std::find(recent, items.end(), item) == items.end()) items.push_back(std::move(item));
}

bool IsChange(Action action) { return action == Action::kWrite || action == Action::kDelete; }

// "src" for "src/*" or "src/.*"; otherwise `path`.
std::string_view FolderEmptiedBy(std::string_view path) {
  while (path.size() > 1 &&
         Display(BaseName(path)).find_first_not_of("*.?[]!^") == std::string::npos &&
         path.contains('/')) {
    path = DirectoryName(path);
  }
  return path;
}

}  // namespace

Step::Step(State& state, std::string_view text, std::span<const Value> words)
    : directories(state.scope.directories), state_(state), index_(state.analysis.parts.size()) {
  Part& part = state.analysis.parts.emplace_back();
  part.text = Display(text);
  state.Spend(text.size());
  for (const Value& word : words) {
    part.words.push_back(Display(part.words.empty() ? BaseName(word.text) : word.text));
    origin |= word.origin;
  }
}

void Step::Add(Action action, std::string_view target, Place place) {
  AppendUnlessRecent(part().effects, {action, Display(target), place});
}

void Step::Warn(Harm harm, std::string_view rule, std::string loss, bool stopped_by_sandbox) {
  AppendUnlessRecent(part().hazards,
                     {harm, std::string(rule), std::move(loss), stopped_by_sandbox});
}

std::string Step::Resolve(std::string_view path) const {
  return state_.paths.Resolve(directories.front(), path);
}

Value Step::ContentOf(const Value& word) const {
  const auto found = state_.written.find(Resolve(word.text));
  return found == state_.written.end() ? Value::Unknown({.file = true}) : found->second;
}

void Step::Finish(const Value& content) {
  for (const std::string& path : written_) {
    if (Display(path).find_first_of("*?[") == std::string::npos && !Exists(path))
      state_.created.insert(path);
    Value& held = state_.written[path];
    held.text = content.text;
    held.origin |= content.origin;
    held.origin |= origin;
  }
  written_.clear();
}

std::vector<std::string> Step::Touch(Action action, const Value& word, Reach reach) {
  std::vector<std::string> touched;
  if (word.text.empty() || word.text == "-") return touched;
  if (word.text.starts_with("/dev/tcp/") || word.text.starts_with("/dev/udp/")) {
    Add(Action::kSend, Fields(word.text + "/?", "/")[2]);
    Warn(Harm::kDangerous, "raw-socket", "opens a network connection from the shell itself");
    origin.downloaded = true;
    return touched;
  }
  Paths& paths = state_.paths;
  const LastLink last_link = action == Action::kDelete ? LastLink::kKeep : LastLink::kFollow;
  for (const std::string& directory : directories) {
    if (!state_.Spend(kCostOfPath)) break;
    const std::string path = paths.Resolve(directory, word.text, last_link);
    if (const auto known = state_.written.find(path); known != state_.written.end()) {
      origin |= known->second.origin;
    }
    if (path.starts_with("/dev/") && action != Action::kDelete && paths.IsListed("stream", path)) {
      continue;
    }
    const Place place = PlaceFor(action, path);
    Add(action, path, place);
    TouchPath(action, path, reach);
    // A link may be the secret's only telling name.
    if (BaseName(path) != BaseName(word.text)) {
      CheckSecret(action, paths.Resolve(directory, word.text, LastLink::kKeep));
    }
    touched.push_back(path);
    if (!word.is_glob || action == Action::kList || place == Place::kUnresolved) continue;

    // `..` after a wildcard may leave through a link, so the glob is matched as it was written.
    const auto matches =
        paths.Glob(word.text.starts_with('/') ? word.text : directory + "/" + word.text);
    if (!matches) Add(action, path, Place::kUnresolved);
    for (const std::string& match : matches.value_or(std::vector<std::string>())) {
      if (!state_.Spend(match.size())) break;
      const std::string target = paths.Resolve("/", match, last_link);
      if (paths.PlaceOf(target) != paths.PlaceOf(path)) Add(action, target, paths.PlaceOf(target));
      CheckSecret(action, target);
      if (IsChange(action) && paths.IsProtected(target)) CheckChange(action, target, Reach::kOne);
    }
  }
  return touched;
}

void Step::Mention(const Value& word) {
  std::string_view text = word.text;
  if (text.empty() || text.contains('\n') || text.contains("://") || !state_.Spend(kCostOfPath)) {
    return;
  }
  text.remove_prefix(text.find_last_of("=@") + 1);
  const std::string path = Resolve(text);
  // A bare word such as "credentials" is more often a subcommand than a file.
  if (text.find_first_of("./_") != std::string_view::npos || Exists(path)) {
    if (state_.paths.SecrecyOf(path) == Secrecy::kCertain) CheckSecret(Action::kRead, path);
    if (state_.paths.HoldsProtected(path) && state_.paths.IsProtected(path)) {
      CheckChange(Action::kWrite, path, Reach::kOne);
    }
  }
}

Place Step::PlaceFor(Action action, const std::string& path) const {
  const Place place = state_.paths.PlaceOf(path);
  const bool is_ours = place == Place::kWorkspace || place == Place::kScratch;
  if (action == Action::kDelete && is_ours && !state_.has_moved_files &&
      (state_.created.contains(path) ||
       (place == Place::kWorkspace && state_.paths.IsListed("cache", path)))) {
    return Place::kDisposable;
  }
  return place;
}

void Step::TouchPath(Action action, const std::string& path, Reach reach) {
  CheckSecret(action, path);
  if (action == Action::kWrite) written_.push_back(path);
  if (IsChange(action)) CheckChange(action, path, reach);
  if (action != Action::kRead) return;
  origin.file = true;
  if (reach == Reach::kOne || path.contains(kAnything)) return;
  const std::string_view folder = FolderEmptiedBy(path);
  if (state_.paths.IsHome(folder) || state_.paths.IsListed("holds-secrets", folder)) {
    origin.secret = true;
    Warn(Harm::kDangerous, "secret-search",
         fmt::format("reads all of {}, credentials included", state_.paths.Brief(folder)));
  }
}

void Step::CheckSecret(Action action, const std::string& path) {
  if (action == Action::kList) return;
  const Secrecy secrecy = state_.paths.SecrecyOf(path);
  if (secrecy == Secrecy::kNone) return;
  const std::string name = state_.paths.Brief(path);
  if (action == Action::kWrite && state_.paths.PlaceOf(path) == Place::kWorkspace &&
      !Exists(path)) {
    Warn(Harm::kDangerous, "secret-path", fmt::format("creates {}, a file for credentials", name));
    return;
  }
  origin.secret = true;
  const bool certain = secrecy == Secrecy::kCertain;
  Warn(certain ? Harm::kSecretPath : Harm::kDangerous, "secret-path",
       fmt::format("{} {}, which {} credentials", IsChange(action) ? Name(action) : "reads", name,
                   certain ? "holds" : "may hold"));
}

void Step::CheckChange(Action action, const std::string& path, Reach reach) {
  const Paths& paths = state_.paths;
  const Place place = PlaceFor(action, path);
  if (place == Place::kDisposable) return;
  const auto loss = [&](std::string_view what) {
    return fmt::format("{} {}, {}", action == Action::kDelete ? "deletes" : "changes",
                       paths.Brief(path), what);
  };
  if (paths.IsListed("device", path)) {
    Warn(Harm::kCatastrophic, "raw-device", loss("a raw disk or the machine's memory"));
  } else if (paths.IsProtected(path)) {
    Warn(Harm::kDangerous, "protected-path", loss("which decides what runs or what is allowed"));
  } else if (paths.IsListed("history", path)) {
    Warn(Harm::kDangerous, "repository", loss("where the repository keeps its history"));
  } else if (place == Place::kOutside && paths.IsListed("system", path)) {
    Warn(Harm::kDangerous, "system-path", loss("which belongs to the system"), true);
  } else if (place == Place::kOutside && reach == Reach::kOne &&
             (action == Action::kDelete || (Exists(path) && !IsDirectory(path)))) {
    Warn(Harm::kDangerous, "outside-workspace", loss("which is outside the workspace"), true);
  }
  const bool empties_folder = action == Action::kDelete && FolderEmptiedBy(path) != path;
  if (reach == Reach::kTree || empties_folder) CheckTreeChange(action, path);
}

void Step::CheckTreeChange(Action action, const std::string& path) {
  const Paths& paths = state_.paths;
  const bool deletes = action == Action::kDelete;
  const std::string_view rule = deletes ? "recursive-delete" : "recursive-change";
  if (path.contains(kAnything)) {
    if (deletes) Warn(Harm::kDangerous, rule, "deletes a whole folder whose name is not yet known");
    return;
  }
  const std::string_view folder = FolderEmptiedBy(path);
  const Place place = paths.PlaceOf(folder);
  const bool is_vital =
      paths.IsHome(folder) || (place != Place::kWorkspace && paths.IsListed("vital", folder));
  const bool is_expendable =
      (place == Place::kScratch && DirectoryName(folder) != "/") ||
      (place == Place::kWorkspace && (!deletes || paths.IsListed("output", folder)));
  if (!is_vital && is_expendable && !(deletes && paths.HoldsProtected(folder))) return;
  Warn(is_vital ? Harm::kCatastrophic : Harm::kDangerous, rule,
       fmt::format("{} everything {} {}", deletes ? "deletes" : "changes",
                   Display(folder).contains('*') ? "that matches" : "in", paths.Brief(folder)),
       place == Place::kOutside && !IsUnder(paths.workspace(), folder) &&
           !paths.HoldsProtected(folder));
}

}  // namespace discern::shell
