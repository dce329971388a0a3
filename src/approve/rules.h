#pragma once

#include <span>
#include <string_view>

#include "approve/request.h"
#include "approve/settings.h"

namespace discern::approve {

// Finds the user's rule for each thing in a request. The last rule that matches wins; null means
// that none does.
class RuleFinder {
 public:
  RuleFinder(std::span<const UserRule> rules, const Request& request)
      : rules_(rules), request_(request) {}

  // For a resource as it was given. A chain of commands is matched as a whole only by rules that
  // were written for one, so that `git status *` does not speak for `git status && rm -rf src`.
  [[nodiscard]] const UserRule* ForResource(std::string_view resource,
                                            const shell::Analysis& analysis) const;
  // A rule that asks or denies also matches other spellings of the command.
  [[nodiscard]] const UserRule* ForCommand(const shell::Part& part) const;
  // Rules on reading and editing hold whichever program or tool touches the path.
  [[nodiscard]] const UserRule* ForPath(const shell::Effect& effect) const;

 private:
  std::span<const UserRule> rules_;
  const Request& request_;
};

[[nodiscard]] bool HasWildcard(const UserRule& rule);

}  // namespace discern::approve
