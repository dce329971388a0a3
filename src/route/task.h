#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace discern::route {

struct Message {
  bool from_user = false;
  std::string text;
};

// What the user asks for, without the text that hosts and tools add.
struct Task {
  std::string prompt;
  std::vector<Message> recent;  // what user and assistant said before it, oldest first
};

// Reads `prompt` and `messages`. With no prompt, the user's last message is taken for it.
Task ReadTask(const JsonObject& request);

// Whether the user wrote one of `keywords` as a word of their own, and not in code, in a quotation
// or in the middle of a long paste.
bool HasKeyword(std::string_view prompt, std::span<const std::string> keywords);

// The start and the end of `text`, in about `limit` bytes.
std::string Ends(std::string_view text, size_t limit);

}  // namespace discern::route
