#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "shell/effects.h"
#include "shell/paths.h"
#include "shell/value.h"

namespace discern::shell {

// What a subshell copies.
struct Scope {
  std::vector<std::string> directories;  // Every working directory that is possible by now.
  std::map<std::string, Value, std::less<>> variables;
  std::set<std::string, std::less<>> exported;

  // Keeps only what holds whichever of the two branches was taken.
  void Merge(const Scope& other);
  // What a child process starts with.
  [[nodiscard]] Scope ForChild() const;
  void SetPositionals(const Words& words, std::size_t first_number);
  bool operator==(const Scope&) const = default;
};

// Everything known at one point of a command, and the analysis so far.
class State {
 public:
  explicit State(const Surroundings& surroundings);

  // Keeps the first reason given.
  void Fault(std::string_view reason);
  // Counts work against a fixed allowance, so that loops and expansions cannot multiply it.
  // False, with a fault, once the allowance is spent.
  bool Spend(std::size_t bytes);

  Paths paths;
  Analysis analysis;
  Scope scope;
  // The scopes left if a command of the current `&&` chain fails.
  std::vector<Scope> skipped;
  std::map<std::string, std::string, std::less<>> functions;  // The source of their bodies.
  std::vector<std::string> running_functions;
  std::map<std::string, Value> written;  // By resolved path.
  std::set<std::string> created;         // Those of `written` that did not exist before.
  bool has_downloaded = false;
  bool has_moved_files = false;  // If so, what it made may hold what was there before.
  int background_jobs = 0;
  int depth = 0;

 private:
  std::size_t spent_ = 0;
  Deadline deadline_;
};

// One level of nesting. False, with a fault, when that is too deep or the allowance is spent.
class Nesting {
 public:
  explicit Nesting(State& state);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --state_.depth; }
  explicit operator bool() const { return allowed_; }

 private:
  State& state_;
  bool allowed_;
};

// Puts the scope back when it ends.
class Subshell {
 public:
  explicit Subshell(State& state);
  Subshell(const Subshell&) = delete;
  Subshell& operator=(const Subshell&) = delete;
  ~Subshell();

 private:
  State& state_;
  Scope scope_;
  std::vector<Scope> skipped_;
};

}  // namespace discern::shell
