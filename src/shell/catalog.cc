#include "shell/catalog.h"

#include <map>
#include <mutex>
#include <unordered_map>

#include "base/embedded.h"
#include "shell/rule_syntax.h"

namespace discern::shell {

std::span<const EmbeddedFile> ProgramFiles();

namespace {

constexpr auto kNone = std::string_view::npos;

struct Heading {
  std::string_view name;
  std::string_view rest_of_file;
};

// A heading starts in the first column and may take several lines; its body is indented.
std::vector<Heading> ReadHeadings() {
  std::vector<Heading> headings;
  for (const EmbeddedFile& embedded : ProgramFiles()) {
    std::string_view file = embedded.bytes;
    while (!file.empty()) {
      const std::string_view line = file.substr(0, file.find('\n'));
      file.remove_prefix(std::min(file.size(), line.size() + 1));
      if (line.empty() || line[0] == ' ' || line[0] == '#') continue;
      for (const std::string_view name : Fields(line, " ")) headings.push_back({name, file});
    }
  }
  return headings;
}

// A line that is indented further continues the one above.
std::vector<std::string_view> BodyLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == kNone || (indent == 0 && !lines.empty())) break;
    if (indent == 0 || line[indent] == '#') continue;
    if (indent > 2 && !lines.empty()) {
      lines.back() = {lines.back().begin(), line.end()};
    } else {
      lines.push_back(line.substr(indent));
    }
  }
  return lines;
}

class Catalog {
 public:
  static Catalog& Get() {
    static Catalog catalog;
    return catalog;
  }

  const Program* Find(std::string_view name) {
    const Heading* heading = FindHeading(name);
    if (heading == nullptr) return nullptr;
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = programs_.try_emplace(heading->rest_of_file.data());
    if (is_new) Read(*heading, entry->second);
    return &entry->second;
  }

  const Patterns& List(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = lists_.try_emplace(std::string(name));
    if (!is_new) return entry->second;
    if (const Heading* heading = FindHeading("[" + entry->first + "]")) {
      for (const std::string_view line : BodyLines(heading->rest_of_file)) {
        for (const std::string_view word : Fields(line)) entry->second.push_back(word);
      }
    }
    return entry->second;
  }

 private:
  Catalog() {
    const std::vector<Heading> headings = ReadHeadings();
    exact_.reserve(headings.size());
    for (const Heading& heading : headings) {
      if (heading.name.contains('*')) {
        wildcards_.push_back(heading);
      } else {
        exact_.emplace(heading.name, heading);
      }
    }
  }

  [[nodiscard]] const Heading* FindHeading(std::string_view name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return &found->second;
    const auto found = std::ranges::find_if(
        wildcards_, [&](const Heading& heading) { return Matches(heading.name, name); });
    return found == wildcards_.end() ? nullptr : &*found;
  }

  void Read(const Heading& heading, Program& program) const {
    for (const std::string_view line : BodyLines(heading.rest_of_file)) {
      const Heading* model = line.starts_with("like ") ? FindHeading(line.substr(5)) : nullptr;
      if (model != nullptr) {
        Read(*model, program);
      } else if (!ReadEntryLine(line, program)) {
        program.unreadable_lines.push_back(line);
      }
    }
  }

  std::unordered_map<std::string_view, Heading> exact_;
  std::vector<Heading> wildcards_;
  std::mutex mutex_;  // Guards the two below.
  std::map<const char*, Program> programs_;
  std::map<std::string, Patterns> lists_;
};

}  // namespace

const Program* FindProgram(std::string_view name) {
  return name.starts_with('[') ? nullptr : Catalog::Get().Find(name);
}

const Patterns& WordList(std::string_view name) { return Catalog::Get().List(name); }

std::vector<std::string_view> CatalogNames() {
  std::vector<std::string_view> names;
  for (const Heading& heading : ReadHeadings()) names.push_back(heading.name);
  return names;
}

}  // namespace discern::shell
