#include "search/folder.h"

#include <gmock/gmock.h>

#include "index/test_tree.h"

namespace discern::search {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class FolderTest : public testing::Test {
 protected:
  Result<std::vector<Document>> Search(const Request& request) {
    return MakeFolderProvider(tree_.root(), cache_.root())->Search(request, {});
  }

  std::vector<std::string> Titles(const Request& request) {
    std::vector<std::string> titles;
    const auto documents = Search(request).value();
    titles.reserve(documents.size());
    for (const Document& document : documents) titles.push_back(document.title);
    return titles;
  }

  index::TestTree tree_;
  index::TestTree cache_;
};

TEST_F(FolderTest, ReturnsTheBestDocumentsWhole) {
  const std::string kettle = "# Descaling\n\nDescale the kettle monthly with vinegar.\n";
  tree_.Write("care/the kettle.md", kettle);
  tree_.Write("tea.txt", "Fill the kettle and wait.");
  tree_.Write("bread.md", "# Bread\n\nKnead the dough.");
  tree_.Write("kettle.py", "descale(kettle)");
  const Request request = {.query = "How do I descale a kettle?"};
  EXPECT_THAT(Titles(request), ElementsAre("Descaling", "tea.txt"));
  const Document best = Search(request).value().front();
  EXPECT_EQ(best.text, kettle);
  EXPECT_EQ(best.published, std::nullopt);
  EXPECT_THAT(best.url, EndsWith("/care/the%20kettle.md"));
  EXPECT_THAT(Titles({.query = "kettle", .count = 1}), ElementsAre("Descaling"));
}

TEST_F(FolderTest, ReadsPagesAndTheirDates) {
  tree_.Write("old.html",
              "<title>Old news</title><meta property='article:published_time' content='2020-01-02'>"
              "<script>zebra()</script><p>The harbour ferry now runs hourly.</p>");
  EXPECT_EQ(Search({.query = "ferry"}).value().at(0).published, ParseDay("2020-01-02"));
  EXPECT_THAT(Titles({.query = "zebra"}), ElementsAre());
  EXPECT_THAT(Titles({.query = "ferry", .freshness = {.first = *ParseDay("2021-01-01")}}),
              ElementsAre());
}

TEST_F(FolderTest, MatchesAnyScriptAndEncoding) {
  tree_.Write("ja.txt", "東京タワーの高さは333メートルです。");
  tree_.Write("ru.txt", "Настройки сервера хранятся в файле.");
  tree_.Write("wide.txt", std::string_view("\xFF\xFEo\0w\0l\0", 8));
  EXPECT_THAT(Titles({.query = "タワーの高さは?"}), ElementsAre("ja.txt"));
  EXPECT_THAT(Titles({.query = "где настройка"}), ElementsAre("ru.txt"));
  EXPECT_THAT(Titles({.query = "owls"}), ElementsAre("wide.txt"));
}

TEST_F(FolderTest, AFolderWithoutDocumentsIsAnError) {
  tree_.Write("main.c", "int main;");
  EXPECT_THAT(Search({.query = "main"}).error().message, HasSubstr("left out: 1 other type"));
}

}  // namespace
}  // namespace discern::search
