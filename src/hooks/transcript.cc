#include "hooks/transcript.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <map>

#include "base/descriptor.h"
#include "base/line_reader.h"
#include "base/utf8.h"
#include "hooks/outcome.h"

namespace discern::hooks {
namespace {

constexpr size_t kBytesRead = 16 * kMiB;

// A string, or the text among a list of parts.
std::string TextOf(const JsonObject& holder) {
  std::string text(GetString(holder, "content").value_or(""));
  for (const Json& part : GetArray(holder, "content")) {
    if (part.is_object()) AddLine(text, GetString(part.get_object(), "text").value_or(""));
  }
  return text;
}

JsonObject ToolMessage(std::string_view tool, const JsonObject& input, std::string_view text,
                       int64_t exit) {
  return {{"role", "tool"}, {"tool", tool}, {"input", input}, {"text", text}, {"exit", exit}};
}

class Reader {
 public:
  void AddClaudeCodeLine(const JsonObject& line) {
    const std::string_view role = GetString(line, "type").value_or("");
    if ((role != "user" && role != "assistant") || GetBool(line, "isSidechain") == true ||
        GetBool(line, "isMeta") == true) {
      return;
    }
    const JsonObject& message = GetObject(line, "message");
    AddText(role, TextOf(message));
    for (const Json& part : GetArray(message, "content")) {
      if (part.is_object()) AddClaudeCodePart(part.get_object());
    }
  }

  void AddCodexLine(const JsonObject& line) {
    const JsonObject& payload = GetObject(line, "payload");
    if (GetString(payload, "type") != "item_completed") return;
    const JsonObject& item = GetObject(payload, "item");
    const auto type = GetString(item, "type");
    const int64_t failed = GetString(item, "status").value_or("completed") == "completed" ? 0 : 1;
    if (type == "UserMessage" || type == "AgentMessage") {
      AddText(type == "UserMessage" ? "user" : "assistant", TextOf(item));
    } else if (const auto words = GetStrings(item, "command"); !words.empty()) {
      // The words are those of `bash -lc SCRIPT`.
      messages_.emplace_back(ToolMessage("Bash", {{"command", words.back()}},
                                         GetString(item, "aggregated_output").value_or(""),
                                         GetInteger(item, "exit_code").value_or(failed)));
    } else if (type == "FileChange") {
      for (const auto& change : GetObject(item, "changes")) {
        messages_.emplace_back(ToolMessage("Edit", {{"file_path", change.key()}}, "", failed));
      }
    }
  }

  JsonArray Take() { return std::move(messages_); }

 private:
  void AddText(std::string_view role, const std::string& text) {
    if (!text.empty()) messages_.push_back({{"role", role}, {"text", text}});
  }

  void AddClaudeCodePart(const JsonObject& part) {
    if (GetString(part, "type") == "tool_use") {
      calls_[std::string(GetString(part, "id").value_or(""))] = part;
    }
    const auto call = calls_.extract(std::string(GetString(part, "tool_use_id").value_or("-")));
    if (!call) return;
    const std::string text = TextOf(part);
    int64_t exit = GetBool(part, "is_error") == true ? 1 : 0;
    if (constexpr std::string_view kLead = "Exit code "; exit != 0 && text.starts_with(kLead)) {
      std::from_chars(text.data() + kLead.size(), text.data() + text.size(), exit);
    }
    messages_.emplace_back(ToolMessage(GetString(call.mapped(), "name").value_or(""),
                                       GetObject(call.mapped(), "input"), text, exit));
  }

  JsonArray messages_;
  std::map<std::string, JsonObject> calls_;  // that await their result, by id
};

}  // namespace

Result<JsonArray> ReadTranscript(Host host, const Path& file) {
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const off_t size = descriptor ? lseek(descriptor.get(), 0, SEEK_END) : -1;
  if (size < 0) {
    return Fail(ErrorCode::kNotFound, "cannot read the transcript {}", OneLine(file.native()));
  }
  lseek(descriptor.get(), std::max<off_t>(0, size - static_cast<off_t>(kBytesRead)), SEEK_SET);
  Reader reader;
  LineReader lines(descriptor.get(), kBytesRead);
  while (const auto line = lines.Next()) {
    const auto fields = ParseJsonObject(line->value_or(""));
    if (!fields) continue;
    if (host == Host::kCodex) {
      reader.AddCodexLine(*fields);
    } else {
      reader.AddClaudeCodeLine(*fields);
    }
  }
  return reader.Take();
}

}  // namespace discern::hooks
