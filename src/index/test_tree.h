#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/hash.h"

namespace discern::index {

// A temporary folder of files, for tests.
class TestTree {
 public:
  TestTree() { MakeFolders(root_).value(); }
  TestTree(const TestTree&) = delete;
  TestTree& operator=(const TestTree&) = delete;
  ~TestTree() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] const Path& root() const { return root_; }

  void Write(const std::string& path, std::string_view text) const {
    ReplaceFile(root_ / path, text).value();
  }

  // Runs git here and returns what it printed.
  // NOLINTNEXTLINE(modernize-use-nodiscard): most commands are run for their effect.
  std::string Git(const std::string& arguments) const {
    const std::string command = "git -C '" + root_.string() + "' " + arguments;
    // NOLINTNEXTLINE(cert-env33-c): the command is the test's own.
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::string output;
    std::array<char, 4096> buffer{};
    while (const size_t count = fread(buffer.data(), 1, buffer.size(), pipe.get())) {
      output.append(buffer.data(), count);
    }
    return output;
  }

 private:
  Path root_ = std::filesystem::canonical(std::filesystem::temp_directory_path()) /
               ("discern-tree-" + ToHex(RandomBytes(8)));
};

}  // namespace discern::index
