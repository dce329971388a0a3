#include "transcript/message.h"

#include <array>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::transcript {
namespace {

// By the names that OpenCode, Claude Code, Codex and Gemini CLI use.
ToolKind KindOf(std::string_view tool) {
  constexpr std::array<std::pair<ToolKind, std::string_view>, 6> kNames = {{
      {ToolKind::kCommand, " bash shell sh exec_command local_shell run_shell_command terminal "},
      {ToolKind::kRead, " read read_file view "},
      {ToolKind::kSearch, " grep glob list ls jev_find "},
      {ToolKind::kEdit,
       " edit write multiedit notebookedit patch apply_patch write_file edit_file replace "},
      {ToolKind::kPlan, " todowrite todo_write write_todos update_plan "},
      {ToolKind::kSkill, " skill "},
  }};
  const std::string name = ' ' + ToLower(tool) + ' ';
  for (const auto& [kind, names] : kNames) {
    if (names.contains(name)) return kind;
  }
  return ToolKind::kOther;
}

void AppendValues(const Json& value, std::string& text) {
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object) AppendValues(member.value(), text);
  } else if (const auto* array = value.if_array()) {
    for (const Json& item : *array) AppendValues(item, text);
  } else {
    if (!text.empty()) text += '\n';
    text += value.is_string() ? std::string(value.get_string()) : ToJson(value);
  }
}

Result<Message> ReadMessage(const Json& value, size_t index) {
  const JsonObject* fields = value.if_object();
  if (fields == nullptr) return Fail(ErrorCode::kInvalid, "messages[{}] must be an object", index);
  const Json* text = fields->if_contains("text");
  const bool has_text = text != nullptr && !text->is_null();
  if (has_text && !text->is_string()) {
    return Fail(ErrorCode::kInvalid, "messages[{}].text must be a string", index);
  }
  Message message = {.id = GetString(*fields, "id").value_or(""),
                     .text = GetString(*fields, "text").value_or(""),
                     .tool = GetString(*fields, "tool").value_or(""),
                     .input = fields->if_contains("input"),
                     .exit = GetInteger(*fields, "exit"),
                     .error = GetBool(*fields, "error").value_or(false),
                     .interrupted = GetBool(*fields, "interrupted").value_or(false)};
  const std::string role = ToLower(GetString(*fields, "role").value_or(""));
  if (role == "tool") {
    message.role = Role::kTool;
    message.kind = KindOf(message.tool);
    message.unpaired = !has_text || GetBool(*fields, "unpaired").value_or(false);
  } else if (role == "assistant") {
    message.role = Role::kAssistant;
  } else if (role == "user" || role == "system") {
    constexpr size_t kLongestHostPreamble = 200;
    const bool typed = role == "user" && !GetBool(*fields, "synthetic").value_or(false) &&
                       !message.text.substr(0, kLongestHostPreamble).contains(kNudgeMark);
    message.role = typed ? Role::kUser : Role::kNotice;
  } else {
    return Fail(ErrorCode::kInvalid, "messages[{}].role must be user, assistant, tool or system",
                index);
  }
  return message;
}

}  // namespace

std::string_view Message::Argument(std::initializer_list<std::string_view> keys) const {
  if (input == nullptr) return {};
  if (input->is_string()) return input->get_string();
  if (!input->is_object()) return {};
  for (const std::string_view key : keys) {
    if (const auto value = GetString(input->get_object(), key)) return *value;
  }
  return {};
}

std::string_view Message::File() const {
  const std::string_view file =
      Argument({"path", "filePath", "file_path", "notebook_path", "absolute_path"});
  return file.contains('\n') ? "" : file;
}

std::string Message::Command() const {
  if (input != nullptr && input->is_object()) {
    const std::vector<std::string> words = GetStrings(input->get_object(), "command");
    const bool through_shell = words.size() == 3 && (words[1] == "-c" || words[1] == "-lc");
    if (!words.empty()) return through_shell ? words[2] : Join(words, " ");
  }
  return std::string(Argument({"command", "cmd"}));
}

std::string Message::InputText() const {
  std::string values;
  if (input != nullptr) AppendValues(*input, values);
  return values;
}

Result<std::vector<Message>> ReadMessages(const JsonArray& messages) {
  std::vector<Message> read;
  read.reserve(messages.size());
  for (const Json& value : messages) {
    DISCERN_ASSIGN(const Message message, ReadMessage(value, read.size()));
    read.push_back(message);
  }
  return read;
}

size_t TurnStart(Messages messages) {
  for (size_t i = messages.size(); i-- > 0;) {
    if (messages[i].role == Role::kUser) return i;
  }
  return 0;
}

std::string BothEnds(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return fmt::format("{} […] {}", text.substr(0, CodePointStart(text, bytes / 2)),
                     text.substr(CodePointStart(text, text.size() - bytes / 2)));
}

}  // namespace discern::transcript
