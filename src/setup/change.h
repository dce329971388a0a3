#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "setup/jsonc_text.h"

namespace discern::setup {

// What is to become of one file. Planning changes nothing.
struct Change {
  Path file;
  std::string before;  // empty when there is no such file
  std::string after;

  // The lines that go and come, as "- …" and "+ …".
  [[nodiscard]] std::string Diff() const;
  // Writes through a symbolic link and keeps the file's permissions. Fails if the file has changed
  // since it was read.
  [[nodiscard]] Status Apply() const;
};

struct Plan {
  std::vector<Change> changes;  // only those that change something
  std::vector<std::string> notes;

  // Each reads the file and adds what `edit` makes of it. An error names the file.
  Status EditText(const Path& file, const std::function<Status(std::string& text)>& edit);
  Status EditJson(const Path& file, const std::function<Status(JsoncText& json)>& edit);
};

}  // namespace discern::setup
