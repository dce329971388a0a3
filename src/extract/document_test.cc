#include "extract/document.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/utf8.h"
#include "extract/content_model.h"
#include "extract/parse.h"
#include "extract/signals.h"

namespace discern::extract {
namespace {

using namespace std::literals;
using testing::HasSubstr;
using testing::Not;

Document Read(std::string_view bytes, std::string_view type = "text/html",
              std::string_view name = "") {
  return ReadDocument({bytes, type, name}, Deadline()).value();
}

std::string Repeat(std::string_view piece, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += piece;
  return all;
}

std::string Paragraphs(int count) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    all += fmt::format(
        "<p>Step {} of the import reads a batch of rows, checks each against the schema, and "
        "writes those that pass to the staging table before the next batch begins.</p>",
        i);
  }
  return all;
}

std::string OnSite(std::string_view content) {
  return "<title>Importing - Docs</title><div class=cookie-banner>We use cookies. "
         "Accept?</div><nav>" +
         Repeat("<a href=/x>Menu entry</a>", 12) + "</nav><main><h1>Importing</h1>" +
         std::string(content) + "</main><footer><p>All rights reserved.</p></footer>";
}

TEST(Document, DecodesByTheDeclaredCharset) {
  EXPECT_EQ(Read("<meta charset=Shift_JIS><p>\x90\xdd\x92\xe8").markdown, "設定");
  EXPECT_EQ(Read("<meta charset=utf-8><p>\x93z\x94", "text/html; charset=\"ISO-8859-1\"").markdown,
            "“z”");
  EXPECT_EQ(Read("\xef\xbb\xbf<p>café", "text/html; charset=latin1").markdown, "café");
  EXPECT_EQ(Read("\xff\xfe<\0p\0>\0h\0i\0"sv).markdown, "hi");
  EXPECT_EQ(Read("<meta charset=nonsense><p>café").markdown, "café");
  EXPECT_EQ(Read("<meta charset=utf-16><p>café").markdown, "café");
  EXPECT_EQ(Read("<?xml version='1.0' encoding='UTF-8'?><html><p>café").markdown, "café");
}

TEST(Document, LeavesTextAsItIs) {
  constexpr std::string_view kSource = "<html> is a tag\r\n\tint *a;  \n";
  EXPECT_EQ(Read(kSource, "text/plain").markdown, kSource);
  EXPECT_EQ(Read(kSource, "", "notes.md").markdown, kSource);
  EXPECT_EQ(Read(kSource, "", "PAGE.HTM").markdown, "is a tag int *a;");
  EXPECT_EQ(Read("# Guide\r\ntext", "text/markdown").title, "Guide");
}

TEST(Document, FindsTitleAndDate) {
  const Document page = Read(R"(<title>Limits | Acme</title><h1>Acme</h1><h1>Limits</h1>
      <script type="application/ld+json">{"@graph":[{"datePublished":"2026-03-04T10:00:00Z"}]}</script>)");
  EXPECT_EQ(page.title, "Limits");
  EXPECT_EQ(page.published, "2026-03-04");
  EXPECT_EQ(Read("<meta property=og:site_name content=Acme><title>Limits | Acme</title>x").title,
            "Limits");
  EXPECT_EQ(Read("<p>x <time datetime=2026-02-30>then</time>").published, "");
}

TEST(Document, NamesWhatStandsInForContent) {
  EXPECT_EQ(Read("<p>Checking your browser</p>").outcome, Outcome::kBlocked);
  EXPECT_EQ(Read("<title>Just a moment...</title><h1>a.example</h1><p>Ray ID: 1").outcome,
            Outcome::kBlocked);
  EXPECT_EQ(Read("<div id=app></div><script src=a.js></script>").outcome,
            Outcome::kNeedsJavaScript);
  EXPECT_EQ(Read("<noscript>You need to enable JavaScript.</noscript><script></script>").outcome,
            Outcome::kNeedsJavaScript);
  EXPECT_EQ(Read("<p> </p>").outcome, Outcome::kEmpty);
  EXPECT_EQ(Read(Repeat("<div>", 400'000)).outcome, Outcome::kTooComplex);
  EXPECT_EQ(Read("PK\x03\x04zip").problem,
            "it is a binary file (application/zip, 7 bytes), with no text to read");
  EXPECT_EQ(Read("<h1>Checking your browser, explained</h1>" + Paragraphs(2)).outcome,
            Outcome::kContent);
}

TEST(Document, KeepsTextUnderDeepButRealNesting) {
  EXPECT_EQ(Read(Repeat("<div>", 1000) + "a<script>b</script><p>c").markdown, "a\nc");
}

TEST(Document, KeepsAllOfTheMainTextAndNoneOfTheRest) {
  for (const int length : {1, 4, 40}) {
    const std::string markdown =
        Read(OnSite(Paragraphs(length) +
                    "<h2 id=pagination>Pagination</h2><p>Pass a cursor.</p>"
                    "<section class=cookies><h2>Cookies</h2><p>The jar is shared.</p></section>"
                    "<pre><span class='token comment'># seconds</span></pre>"
                    "<div class=share-buttons><a href=/s>Share this</a></div>" +
                    Paragraphs(length) +
                    "<details><summary>Can it resume?</summary><p>Yes.</p></details>"))
            .markdown;
    for (const char* kept : {"# Importing", "## Pagination\n\nPass a cursor.", "The jar is shared.",
                             "# seconds", "Can it resume?\n\nYes."}) {
      EXPECT_THAT(markdown, HasSubstr(kept)) << length;
    }
    for (const char* dropped : {"We use cookies", "Menu entry", "Share this", "rights reserved"}) {
      EXPECT_THAT(markdown, Not(HasSubstr(dropped))) << length;
    }
  }
}

TEST(Document, KeepsShortRepliesInAThread) {
  std::string posts;
  for (const std::string& body :
       {Paragraphs(6), "<p>Same here.</p>"s, Paragraphs(5), "<p>Fixed in 2.1.</p>"s}) {
    posts += "<div class=post><div class=profile>Posts: 12</div><div class=post-body>" + body +
             "</div><div class=signature>Sent from a train</div></div>";
  }
  const std::string markdown = Read(OnSite(posts)).markdown;
  EXPECT_THAT(markdown, HasSubstr("Same here."));
  EXPECT_THAT(markdown, HasSubstr("Fixed in 2.1."));
  EXPECT_THAT(markdown, Not(HasSubstr("Sent from a train")));
}

TEST(Document, KeepsWhatFollowsALongText) {
  const std::string markdown =
      Read(OnSite(
               "<div class=question><div class=post-text>" + Paragraphs(14) +
               "</div></div>"
               "<div class=answer><div class=post-text><p>Try this.</p></div></div>"
               "<div class=accordion-item><h2 class=accordion-header><button>Can I cancel?</button>"
               "</h2><div class=collapse>At any time.</div></div>"))
          .markdown;
  EXPECT_THAT(markdown, testing::EndsWith("Try this.\n\n## Can I cancel?\n\nAt any time."));
}

TEST(Document, WeightsMatchTheSignals) {
  const Page page = LayOut(ParseHtml("<p>x", Deadline()).value());
  SignalRow row;
  Signals(page, {}).Describe(0, row);
  EXPECT_EQ(row.values().size(), ModelSignalCount()) << "train again: see training/extract";
}

TEST(Document, RandomMarkupLosesNoVisibleWord) {
  constexpr auto kTags = std::to_array<std::string_view>(
      {"div",      "p",  "table", "tr",         "td rowspan=3", "th colspan=2",
       "caption",  "ul", "ol",    "li",         "pre",          "code",
       "a href=x", "b",  "h2",    "blockquote", "br",           "sup",
       "details",  "dl", "dt",    "main"});
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run
  for (int round = 0; round < 2000; ++round) {
    std::string html;
    std::vector<std::string> words;
    for (int i = 0; i < 40; ++i) {
      const std::string_view tag = kTags.at(random() % kTags.size());
      const auto kind = random() % 4;
      if (kind == 0) html += words.emplace_back(fmt::format("w{}é", i));
      if (kind == 1) html += fmt::format("</{}>", tag.substr(0, tag.find(' ')));
      if (kind > 1) html += fmt::format("<{}>", tag);
    }
    const Document whole = ExtractHtml(html, "", Deadline(), Scope::kWholePage).value();
    for (const std::string& word : words) ASSERT_THAT(whole.markdown, HasSubstr(word)) << html;
    const Document main = ExtractHtml(html, "", Deadline()).value();
    ASSERT_TRUE(IsValidUtf8(main.markdown)) << html;
    ASSERT_EQ(main.markdown.empty(), words.empty()) << html;
  }
}

}  // namespace
}  // namespace discern::extract
