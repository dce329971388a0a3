#include <gtest/gtest.h>

#include "extract/document.h"

namespace discern::extract {
namespace {

struct Case {
  std::string_view html;
  std::string_view markdown;
};

Document WholePage(std::string_view html) {
  return ExtractHtml(html, "https://example.com/docs/page", Deadline(), Scope::kWholePage).value();
}

void Expect(std::initializer_list<Case> cases) {
  for (const auto& [html, markdown] : cases) EXPECT_EQ(WholePage(html).markdown, markdown) << html;
}

TEST(Markdown, WritesProse) {
  Expect({
      {"<h2>A <em>b</em><br>c</h2><p> d\n e&nbsp;f </p>", "## A *b* c\n\nd e f"},
      {"<p>a<b> b </b>c<i></i> <del>d</del></p>", "a **b** c ~~d~~"},
      {"<p>a<br>b<br><br>c</p>", "a\nb\n\nc"},
      {"<blockquote><p>a</p><p>b</p></blockquote>c", "> a\n>\n> b\n\nc"},
      {"<p>10<sup>3</sup> H<sub>2</sub>O 2<sup>n-1</sup> 4<sup>th</sup>", "10^3 H_2O 2^(n-1) 4th"},
      {"<p>&check; &amp;check; &#146; &nosuch;</p>", "✓ &check; ’ &nosuch;"},
      {"<div><span>Price</span><span>$5</span> <span>H</span><span>ello</span>", "Price $5 Hello"},
      {"<p>a</p></body></html><p>b</p>", "a\n\nb"},
  });
}

TEST(Markdown, OutsideTextStaysText) {
  Expect({
      {"<p># a</p><p>```</p><p>&gt; b</p>", "\\# a\n\n\\```\n\n\\> b"},
      {"<p>[a](b) &lt;img src=x&gt; 1 &lt; 2 snake_case</p>",
       "[a\\](b) \\<img src=x> 1 < 2 snake_case"},
  });
}

TEST(Markdown, WritesLists) {
  Expect({
      {"<ul><li>a<ul><li>b</li></ul></li><li><p>c</p></li></ul>", "- a\n  - b\n- c"},
      {"<ol start=9><li>a<li>b<pre>x\n\n y</pre></ol>",
       "9. a\n10. b\n\n    ```\n    x\n\n     y\n    ```"},
      {"<ul><li><input type=checkbox checked>a<li><li>b</ul>", "- [x] a\n- b"},
      {"<ul><li><h3>a</h3>b</li></ul>", "- ### a\n\n  b"},
  });
}

TEST(Markdown, MakesLinksAbsoluteAndDropsEmptyOnes) {
  Expect({
      {"<a href='../a b(1)#c'>x</a>", "[x](https://example.com/a%20b%281%29#c)"},
      {"<base href='//cdn.example/v2/'><a href=a>x</a>", "[x](https://cdn.example/v2/a)"},
      {"<a href='javascript:go()'>x</a> <a href='#top'>y</a><a href=/z></a>", "x y"},
      {"<h2>T<a href='#t'>¶</a></h2>", "## T"},
      {"<p>a <img src=/i.png alt='A chart'><img src=/j.png>",
       "a ![A chart](https://example.com/i.png)"},
  });
}

TEST(Markdown, KeepsCodeIntact) {
  Expect({
      {"<pre><code class='language-c'>\nif (a)\r\n\tb(&amp;c);\n</code></pre>",
       "```c\nif (a)\n\tb(&c);\n```"},
      {"<div class='highlight-go'><div><pre>a<br>  b</pre></div></div>", "```go\na\n  b\n```"},
      {"<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span></pre>",
       "```\na\n\nb\n```"},
      {"<pre><div>a</div><div> b</div><button>Copy</button></pre>", "```\na\n b\n```"},
      {"<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>b</pre>", "```\na\nb\n```"},
      {"<pre><span class=number>1</span> a\n<span class=number>2</span> b</pre>",
       "```\n1 a\n2 b\n```"},
      {"<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"},
      {"<div><code>a\n  b</code></div>", "```\na\n  b\n```"},
      {"<p>Use <code>`a` &lt;b&gt;</code>.</p>", "Use `` `a` <b> ``."},
  });
}

TEST(Markdown, KeepsEachValueUnderItsColumn) {
  Expect({
      {"<table><tr><th>a<th>b<th>c<tr><td colspan=2>d<td>e|f</table>",
       "| a | b | c |\n| --- | --- | --- |\n| d |  | e\\|f |"},
      {"<table><caption>T</caption><tr><th>a<th>b<tr><td rowspan=2>c<td>d<tr><td>e</table>",
       "T\n\n| a | b |\n| --- | --- |\n| c | d |\n| c | e |"},
      {"<table><tr><th>a<th>b<tr><td><pre>x\ny</pre><td><ul><li>c<li>d</ul></table>",
       "| a | b |\n| --- | --- |\n| `x`<br>`y` | c<br>d |"},
      {"<table><tr><td><h1>a</h1><td><pre>b</pre></table>", "# a\n\n```\nb\n```"},
  });
}

TEST(Markdown, WritesMathAsTex) {
  Expect({
      {"<p>So <math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>.",
       "So $\\frac{a}{b^{2}}$."},
      {"<p><span class=katex-mathml style='clip:rect(1px,1px,1px,1px)'><math><semantics><mi>x</mi>"
       "<annotation encoding='application/x-tex'>x_1</annotation></semantics></math></span>"
       "<span class=katex-html aria-hidden=true>x1</span>",
       "$x_1$"},
      {"<p>a<script type='math/tex; mode=display'>b<c</script>", "a\n\n$$b<c$$"},
      {"<p>a <span style='display:none'><math alttext=y><mi>y</mi></math></span>"
       "<img aria-hidden=true src=y.svg alt=y>",
       "a $y$"},
  });
}

TEST(Markdown, LeavesOutWhatCannotBeSeen) {
  for (const std::string_view attributes :
       {"hidden", "aria-hidden=true", "class=sr-only", "class=gone", "id=away", "class='a d-none'",
        "style='DISPLAY : None !important'", "style='visibility:hidden'", "style='font-size:0'",
        "style='opacity:0'", "style='position:absolute;left:-9999px'",
        "style='height:0;overflow:hidden'", "style='color:white;background:#FFF'"}) {
    const std::string html = fmt::format(
        "<style>/* x */ p.gone, #away {{display:none}}</style><p>seen</p><p {}>unseen</p>",
        attributes);
    EXPECT_EQ(WholePage(html).markdown, "seen") << attributes;
  }
  Expect(
      {{"<p>the visible part</p><!-- a --><template>b</template><noscript>c</noscript>"
        "<script>d('</p>e')</script><svg><text>f</text></svg>",
        "the visible part"}});
}

TEST(Markdown, KeepsWhatIsOnlyFoldedOrResponsive) {
  Expect({
      {"<button aria-controls=x>Q</button><div id=x hidden>A</div>", "Q\n\nA"},
      {"<p>a</p><div role=tabpanel style='display:none'>b</div>", "a\n\nb"},
      {"<p>a</p><p class='hidden md:block'>b</p>", "a\n\nb"},
      {"<style>@media print{.a{display:none}}</style><p>a</p><p class=a>b</p>", "a\n\nb"},
      {"<div style='display:none'><h1>a</h1><p>whole page</p></div>", "# a\n\nwhole page"},
      {"<div id=app></div><noscript><p>the thread</p></noscript>", "the thread"},
  });
}

TEST(Markdown, PlainTextHasNoMarkup) {
  EXPECT_EQ(
      WholePage("<h1>T</h1><ul><li><a href=/a><b>x</b></a> <code>&lt;y&gt;</code></ul><pre>z</pre>")
          .text,
      "T\n\nx <y>\n\nz");
}

}  // namespace
}  // namespace discern::extract
