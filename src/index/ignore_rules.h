#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace discern::index {

enum class EntryType : std::uint8_t { kFile, kDirectory };

// One file of git's ignore patterns, layered over the files that it overrides. Immutable, so the
// threads of a walk share it.
class IgnoreRules {
 public:
  // `base` is the folder that the patterns apply to, from the top of the work tree: empty, or
  // ending in a slash. Returns `outer`, which may be null, if `text` holds no pattern.
  [[nodiscard]] static std::shared_ptr<const IgnoreRules> Layer(
      std::shared_ptr<const IgnoreRules> outer, std::string base, std::string_view text);

  // `path` is from the top of the work tree and lies under `base`. Only the entry itself is
  // judged: the caller knows whether a folder above it is ignored.
  [[nodiscard]] bool Ignores(std::string_view path, EntryType type) const;

 private:
  struct Pattern {
    std::string glob;
    // The literal text at either end, which rejects nearly every name without matching the glob.
    std::string prefix;
    std::string suffix;
    bool negated = false;
    bool directories_only = false;
    bool anchored = false;
  };

  static Pattern Parse(std::string_view line);

  std::shared_ptr<const IgnoreRules> outer_;
  std::string base_;
  std::vector<Pattern> patterns_;  // The last line of the file comes first.
};

}  // namespace discern::index
