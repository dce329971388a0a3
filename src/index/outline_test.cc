#include "index/outline.h"

#include <gtest/gtest.h>

#include <random>

namespace discern::index {
namespace {

TEST(Definition, NamesWhatALineDefines) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"    async def fetch(self, url):", "fetch"},
      {"class Store(Base):", "Store"},
      {"LIMIT: int = 5", "LIMIT"},
      {"func (s *Server) Listen(port int) error {", "Listen"},
      {"type Handler func(*Context)", "Handler"},
      {"    pub(crate) const fn size(&self) -> usize {", "size"},
      {"pub struct Marker;", "Marker"},
      {"macro_rules! retry {", "retry"},
      {"export default async function* pages() {", "pages"},
      {"export const parse = (text) => {", "parse"},
      {"Store.prototype.save = function (row) {", "save"},
      {"  render(props: Props): Node {", "render"},
      {"  public static <T> List<T> copyOf(List<T> list) {", "copyOf"},
      {"    public int Count() => items.Length;", "Count"},
      {"public sealed class Pool : IPool", "Pool"},
      {"static struct node *find_node(struct tree *tree,", "find_node"},
      {"const char* Name() {", "Name"},
      {"std::vector<int> Table::Rows() const {", "Rows"},
      {"template <typename T> class LIB_API Slice {", "Slice"},
      {"enum class Colour : int {", "Colour"},
      {"#define MAX_SIZE 4", "MAX_SIZE"},
      {"    def self.call(env)", "call"},
      {"defmodule Shop.Cart do", "Cart"},
      {"case class Point(x: Int)", "Point"},
      {"local function draw(x)", "draw"},
      {"clean_up() {", "clean_up"},
      {"git-sync() {", "git-sync"},
      {"CREATE TABLE orders (", "orders"},
      {"  struct node *next;", ""},
      {"class Forward;", ""},
      {"int declared(void);", ""},
      {"  } else if (ready) {", ""},
      {"  return build(x)", ""},
      {"  describe('it', () => {", ""},
      {"  const local = 5", ""},
      {"const fs = require('fs')", ""},
      {"    type of the value to read", ""},
  };
  for (const auto& [line, name] : cases) {
    EXPECT_EQ(ParseDefinition(line).value_or(Definition()).name, name) << line;
  }
}

TEST(Outline, ChunksStartAtTheCommentAboveADefinition) {
  const auto lines = Outline("a.py",
                             "def one():\n  '''\n  '''\n  \"\"\"\n  def quoted():\n  \"\"\"\n\n"
                             "# About two.\n@cached\ndef two():\n  pass\n");
  const auto chunks = Chunks(lines);
  ASSERT_EQ(chunks.size(), 2);
  EXPECT_EQ(lines[chunks[1].begin].text, "# About two.");
}

TEST(Outline, ChunksCoverAnyText) {
  const std::vector<std::string> pieces = {
      "class ", "a", "(",   ")", "{", "<", "\n", "\n",   " ", "::",     "/*",
      "\"\"\"", "é", "fn ", ".", "#", "=", "*/", "pub ", "[", "const ", "\r\n"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (size_t n = random() % 2000; n > 0; --n) text += pieces[random() % pieces.size()];
    const auto lines = Outline(round % 4 == 0 ? "a.md" : "a.c", text);
    size_t next = 0;
    for (const Chunk& chunk : Chunks(lines)) {
      ASSERT_EQ(chunk.begin, next);
      ASSERT_GT(chunk.end, chunk.begin);
      ASSERT_LE(chunk.end - chunk.begin, 80);
      next = chunk.end;
    }
    ASSERT_EQ(next, lines.size());
  }
}

}  // namespace
}  // namespace discern::index
