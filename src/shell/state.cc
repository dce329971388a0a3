#include "shell/state.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace discern::shell {
namespace {

constexpr std::size_t kMaxDirectories = 8;
constexpr Milliseconds kTimeLimit{1000};  // For what the allowance misjudges, such as slow disks.
constexpr std::size_t kClockInterval = 8192;
constexpr int kMaxDepth = 100;
constexpr std::size_t kAllowance = 32 * kMaxCommandBytes;
constexpr std::size_t kCostOfNode = 400;
constexpr std::size_t kCostOfVariable = 16;

}  // namespace

void Scope::Merge(const Scope& other) {
  for (const std::string& directory : other.directories) {
    if (std::ranges::find(directories, directory) == directories.end()) {
      directories.push_back(directory);
    }
  }
  if (directories.size() > kMaxDirectories) {
    directories.resize(kMaxDirectories);
    directories.back() = Value::Unknown().text;
  }
  for (const auto& [name, value] : other.variables) {
    variables.try_emplace(name, Value::Unknown()).first->second.origin |= value.origin;
  }
  for (auto& [name, value] : variables) {
    const auto theirs = other.variables.find(name);
    if (theirs == other.variables.end() || theirs->second.text != value.text) {
      value = Value::Unknown(value.origin);
    }
  }
}

Scope Scope::ForChild() const {
  Scope child = *this;
  std::erase_if(child.variables,
                [&](const auto& entry) { return !exported.contains(entry.first); });
  return child;
}

void Scope::SetPositionals(const Words& words, std::size_t first_number) {
  std::erase_if(variables, [](const auto& entry) { return IsDigit(entry.first[0]); });
  for (std::size_t i = 0; i < words.size(); ++i) {
    variables[std::to_string(first_number + i)] = words[i];
  }
  // Marks the list as complete, which makes "$@" known.
  variables["#"] = {std::to_string(std::max<std::size_t>(first_number + words.size(), 1) - 1)};
}

State::State(const Surroundings& surroundings)
    : paths(surroundings), deadline_(Deadline::After(kTimeLimit)) {
  scope.directories = {paths.Resolve("/", surroundings.cwd)};
}

void State::Fault(std::string_view reason) {
  if (analysis.fault.empty()) analysis.fault = reason;
}

bool State::Spend(std::size_t bytes) {
  const bool is_clock_due = (spent_ + bytes) / kClockInterval != spent_ / kClockInterval;
  spent_ += bytes;
  if (is_clock_due && deadline_.Expired()) spent_ += kAllowance;
  if (spent_ > kAllowance) Fault("it expands to too many commands or words to follow");
  return spent_ <= kAllowance;
}

Nesting::Nesting(State& state) : state_(state), allowed_(++state.depth <= kMaxDepth) {
  if (!allowed_) state.Fault("it is nested too deeply");
  // Each level may copy the scope.
  std::size_t cost = kCostOfNode;
  for (const auto& [name, value] : state.scope.variables) {
    cost += kCostOfVariable + value.text.size() / kCostOfVariable;
  }
  allowed_ = state.Spend(cost) && allowed_;
}

Subshell::Subshell(State& state)
    : state_(state), scope_(state.scope), skipped_(std::exchange(state.skipped, {})) {}

Subshell::~Subshell() {
  state_.scope = std::move(scope_);
  state_.skipped = std::move(skipped_);
}

}  // namespace discern::shell
