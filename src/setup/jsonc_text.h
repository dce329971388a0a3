#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace discern::setup {

// The text of a JSON file that someone else wrote, edited in place: comments, layout, line ends and
// all other entries stay as they are. Places are paths of object keys from the root.
class JsoncText {
 public:
  using Keys = std::vector<std::string_view>;

  // Blank text counts as an empty object. Fails unless the text is UTF-8 and holds an object.
  static Result<JsoncText> Parse(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  // Null when there is nothing at `path`.
  [[nodiscard]] Json Get(const Keys& path) const;

  // These two make the objects along the way, and fail if something of another type is there.
  Status Set(const Keys& path, const Json& value);
  Status Append(const Keys& array, const Json& value);

  void Remove(const Keys& path);
  void RemoveItem(const Keys& array, size_t index);
  // Removes the object or array at `path` if nothing is in it, not even a comment.
  void RemoveIfEmpty(const Keys& path);

  // Turns an item, which must not be the last, into comments that start with `label`.
  void CommentOutItem(const Keys& array, size_t index, std::string_view label);
  // Undoes that, everywhere.
  Status Uncomment(std::string_view label);

 private:
  // A value with, if it is a member, its key before it.
  struct Node {
    std::string key;
    size_t begin = 0;
    size_t value_begin = 0;
    size_t end = 0;
  };

  explicit JsoncText(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] size_t SkipBlank(size_t at) const;
  [[nodiscard]] size_t SkipValue(size_t at) const;
  [[nodiscard]] std::vector<Node> Children(const Node& parent) const;
  [[nodiscard]] std::optional<Node> Find(const Keys& path) const;
  [[nodiscard]] std::string IndentAt(size_t at) const;
  [[nodiscard]] std::string LineBreak() const;
  [[nodiscard]] std::string Layout(const Json& value, const std::string& indent) const;
  void Insert(const Node& parent, const std::string& label, const Json& value);
  void Erase(const Node& parent, size_t index);

  std::string text_;
};

}  // namespace discern::setup
