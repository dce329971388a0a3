#pragma once

#include <optional>
#include <string>
#include <vector>

#include "done/wording.h"
#include "transcript/message.h"

// What the recorded tool calls show, whatever the agent says.
namespace discern::done {

// The latest run of one kind, and what came after it.
struct LastRun {
  const transcript::Message* call = nullptr;  // Null if there was none.
  std::string command;
  bool failed = false;
  std::string later_edit;     // A source file changed since, or at all if there was no run.
  bool later_script = false;  // Something that may have been such a run has succeeded since.
};

// kRuns stands for tests or a build, whichever came last.
LastRun FindLastRun(transcript::Messages messages, transcript::Deed kind,
                    const std::string& workspace);

// The open items of the latest to-do list among `messages`.
std::vector<std::string> OpenTodos(transcript::Messages messages);

// Whether the last three tool calls were the same, with the same result.
bool IsLooping(transcript::Messages messages);

}  // namespace discern::done
