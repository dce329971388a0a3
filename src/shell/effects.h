#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a shell command would do, worked out from its syntax tree and from the program data in
// src/shell/programs. Nothing is ever run. This guards against mistakes and is no sandbox: a
// build or a test can do anything, and is reported only as running the project's code.
namespace discern::shell {

// The most that Linux lets `sh -c` be given.
inline constexpr std::size_t kMaxCommandBytes = std::size_t{128} * 1024;

enum class Action : std::uint8_t {
  kList,     // Sees names and metadata, not contents.
  kRead,     // Reads a file, or the state of this machine.
  kQuery,    // Reads from a service that the user has set up: a cluster, a cloud, a database.
  kWrite,    // Creates or changes files.
  kDelete,   // Removes files.
  kRun,      // Runs the project's own code: a build, a test, a script.
  kFetch,    // Contacts a host that the command names; the address alone can carry data out.
  kSend,     // Sends data to a host.
  kChange,   // Changes something other than files: processes, packages, remote resources.
  kUnknown,  // Could do anything.
};

enum class Place : std::uint8_t {
  kNone,        // The target is not a path.
  kWorkspace,   // Inside the workspace.
  kDisposable,  // A cache in the workspace that tools rebuild, or a file this command made.
  kScratch,     // In the temporary folder.
  kOutside,
  kUnresolved,  // Depends on a value known only when the command runs.
};

struct Effect {
  Action action = Action::kUnknown;
  // An absolute path with `..`, `~` and symbolic links resolved; a host; or, for other actions, a
  // phrase. `*` stands for a part that is known only when the command runs.
  std::string target;
  Place place = Place::kNone;

  bool operator==(const Effect&) const = default;
};

// From the least to the most serious.
enum class Harm : std::uint8_t {
  kPublishes,
  kDangerous,     // Destroys, leaks, or runs code that nobody has read.
  kSecretPath,    // Reads or changes a file that is certain to hold credentials.
  kCatastrophic,  // Wrecks the machine, a disk or a home folder.
};

// A harm that was positively recognised. Its absence does not make a command safe.
struct Hazard {
  Harm harm = Harm::kDangerous;
  std::string rule;  // A short name, such as "recursive-delete".
  std::string loss;  // A clause that says what would be lost: "deletes src and everything in it".
  bool stopped_by_sandbox = false;  // It touches only files outside the workspace.

  bool operator==(const Hazard&) const = default;
};

// One simple command. A command run by a wrapper or a substitution is a part of its own.
struct Part {
  std::string text;                // As written.
  std::vector<std::string> words;  // Expanded, without assignments; the program's base name first.
  std::vector<Effect> effects;
  std::vector<Hazard> hazards;
};

struct Analysis {
  std::vector<Part> parts;
  // Why the command was not understood in full (too long, too deep, a syntax error), or empty.
  // `parts` then holds whatever could be made out.
  std::string fault;

  // False only if every part is known to keep its data on this machine.
  [[nodiscard]] bool MaySendData() const;

  // The hosts that the command names, in lower case. It may reach others.
  [[nodiscard]] std::vector<std::string> Hosts() const;

  // Every file or folder written, or nothing if the command may write to places not known.
  [[nodiscard]] std::optional<std::vector<std::string>> WrittenPaths() const;
};

// All paths are absolute.
struct Surroundings {
  std::string cwd;
  std::string workspace = {};                     // Empty: `cwd`.
  std::string home = {};                          // Empty: $HOME.
  std::vector<std::string> secret_paths = {};     // The user's own patterns, as in paths.txt.
  std::vector<std::string> protected_paths = {};  // Files and folders never changed unasked.
};

// Looks at the file system (links, globs, scripts) but never changes it. Thread-safe.
[[nodiscard]] Analysis Analyze(std::string_view command, const Surroundings& surroundings);

// The same for a tool that lists, reads, writes or deletes `path` without a shell.
[[nodiscard]] Part AnalyzeFileAccess(Action action, std::string_view path,
                                     const Surroundings& surroundings);

// The same for a call of another tool, such as an MCP server's, from the verb in its name and the
// paths, commands and SQL among its arguments. Such a call always has an unknown effect too.
struct ToolArgument {
  std::string name;
  std::string value;
};
[[nodiscard]] Analysis AnalyzeToolCall(std::string_view tool,
                                       const std::vector<ToolArgument>& arguments,
                                       const Surroundings& surroundings);

// Whether `part` is the command `pattern` in another spelling: `rm --force -R data` resembles
// `rm -rf *`, and `git -C web push` resembles `git push`.
[[nodiscard]] bool Resembles(const Part& part, std::string_view pattern);

// "lists", "reads", "queries" and so on.
[[nodiscard]] std::string_view Name(Action action);
[[nodiscard]] std::string_view Name(Place place);

}  // namespace discern::shell
