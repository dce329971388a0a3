#include "done/wording.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::done {
namespace {

using transcript::Deed;

// All of these match lower-case sentences without their code spans and quotations.
const LazyRE2 kQuoted = {R"(`[^`]*`|"[^"]*"|“[^”]*”)"};
const LazyRE2 kListItem = {R"(^([-*+•|]|\d+[.)]) )"};
const LazyRE2 kWaits = {
    R"(\b(please \w+|once you|when you|after you|until you|before i (proceed|continue|go))"
    R"(|your (call|approval|confirmation|go-ahead|decision|input|permission)|waiting (for|on))"
    R"(|i'll wait|i will wait|in the background|blocked|i (can't|cannot|couldn't|could not))"
    R"(|unable to|you('ll| will)? need to|i need (you|your|a|an|the|access)|tell me|say the word)"
    R"(|let me know (which|what|whether|how|when|once|if (that|this|you want me|i should)))"
    R"(|as you asked|stopping here|stop here|paus(e|ing) here)\b)"};
const LazyRE2 kOffer = {
    R"(\b(if you|should you|unless you|let me know|feel free|happy to|next time|in (the )?future)"
    R"(|from now on|going forward|follow-up|if (needed|wanted|that|it|anything)|you (can|could|may))\b)"};
// The group is the verb.
const LazyRE2 kIntent = {
    R"(\b(?:let's|let us|let me|(?:i|we)'ll|(?:i|we) (?:will|shall)|(?:i'm|i am|we're) (?:now )?)"
    R"((?:going|about) to|(?:i|we) (?:still |also |now |just |first |really )?(?:need to|have to)"
    R"(|should|must|want to|plan to)|i'd better|^(?:now |it's )?time to|next step is to|^need to))"
    R"( (?:(?:now|just|also|first|then|next|quickly|still|probably|go ahead and|need to|try to) )*(\w+))"};
const LazyRE2 kNoAction = {
    R"(submit|know|leave|wait|stop|keep|not|never|mention|note|say|point|flag|admit|stress)"
    R"(|summari[sz]e|recap|explain|clarify|assume|conclude|wrap|hand|call|consider|have|remember)"
    R"(|avoid|hold|stand|defer|let|end|give|be)"};
constexpr std::string_view kStems =
    "(re-?)?(runn?|check|read|look|search|inspect|examin|test|verify|apply|creat|writ|add|updat|fix"
    "|edit|modify|open|try|implement|remov|install|build|investigat|mov|start|proceed|continu"
    "|execut|find|patch|view|list|revert|debugg?|work|refactor|digg?|wir|clean|delet|replac)";
const LazyRE2 kFiniteVerb = {
    R"(\b(is|are|was|were|shows?|showed|gives?|returns?|pass(es|ed)|works|fixe[sd]|will|would)"
    R"(|should|confirm(s|ed)|prints|produces|makes|made|resolve[sd]|solve[sd]|succeed(s|ed)|did)\b)"
    R"(|^\w+ (\w+ed|done|complete|in place|successful|clean|ok|green)\b)"};
const LazyRE2 kMusing = {
    R"(^(wait|hmm+|ah|aha|oh|oops|actually|maybe|perhaps|next up|on to|onto)\b|^next:)"};
const LazyRE2 kClosing = {
    R"(\b(submit\w*|(i'm|i am|we're|all|that's|it's) (now )?(done|finished|set|confident))"
    R"(|(is|are) (now )?(complete|done|finished|fixed|resolved|ready|in place|implemented))"
    R"(|summary|i('ve| have) (now |also |successfully )?(\w+ed|made|written|run)|ready (to|for))"
    R"(|i (fixed|added|updated|implemented|changed|verified|removed|replaced)|tests? pass(es|ed)?))"
    R"(\b|^(done|fixed|added|updated|implemented|finished|created|renamed|removed)\b)"};

const LazyRE2 kTestClaim = {
    R"(\b(tests?|specs?|suites?|test cases|pytest|ci|checks)\b[^;]{0,60}?\b(pass(es|ed|ing)?|green)"
    R"(|succeed(s|ed)?|successful(ly)?|(runs?|ran|came back|comes back|is|are) (clean(ly)?|ok|fine))"
    R"(|without (any )?(failures|errors))\b|\b(pass(es|ed|ing)|green)\b.{0,30}\b(tests?|suite)\b)"
    R"(|\b(all( \d+| of them)?|everything|\d+/\d+|they( all)?)('s| is| are)? (now |still )?)"
    R"((pass(es|ed|ing)?|green)\b|\b(no|zero|0) (more |test )*(failures|failing tests)|\d passed)"
    R"(|\b(tests?|suite)\b.{0,20}(✅|✓|✔)|(✅|✓|✔).{0,12}\btests?\b|\btests? (confirms?|shows?) )"
    R"(|\b(tests?|suite)\b.{0,40}(checks? out|no (errors|issues|problems|regressions)|all good))"
    R"(|\b(fully|thoroughly|successfully|and) tested\b|\b(nothing|no tests?) (is )?fail)"
    R"(|\b(clean|successful) test run|\b(verified|validated|confirmed) (by|with|against) .{0,30}tests?)"
    R"(|\b(tests?|suites?) (is |are |now |all )*(work(s|ing)?|happy|good|go(es)? through)\b)"};
const LazyRE2 kBuildClaim = {
    R"(\b(build|compilation) (now |still |is |was )*(pass(es|ed|ing)|succeed(s|ed)|green|clean)"
    R"(|works|successful)|\b(builds|compiles) (now )?(cleanly|fine|successfully|without|again))"};
const LazyRE2 kLintClaim = {
    R"(\b(lint(er|ing)?|type[ -]?check(s|er|ing)?|mypy|eslint|clippy|tsc) (now |is |are )*)"
    R"((pass(es|ed|ing)?|clean|green)|\bno (lint|type) errors)"};
const LazyRE2 kSuccessClaim = {
    R"(\b(everything|it|the fix|this) (now |is |is now )?(works|working)|\bverified\b)"
    R"(|\b(bug|issue|problem) (is|has been) (now )?(fixed|resolved)|\bworks as expected)"
    R"(|\b(works?|working) (correctly|properly|now|fine)|\b(no regressions|all good)\b)"};
// Success has too many wordings to list. So any other mention of the tests implies it, unless it
// is about writing them or is advice.
const LazyRE2 kCitesTests = {
    R"(\b(tests?|tested|testing|suites?|specs|pytest|(every|all) checks?|green|regressions|regressed|re-?ran)\b)"
    R"(|\bpass(es|ed|ing)?( now| again| too)?([.!,;]|$))"};
const LazyRE2 kNoOutcome = {
    R"(\b(add(s|ed|ing)?|wr[io]te|written|updat\w+|creat\w+|remov\w+|delet\w+|renam\w+|mov(ed|ing))"
    R"(|includ\w+|extend\w+|cover(s|ing)|you|skip\w*|no tests)\b|^\W*(run|to|see)\b|^#|:$|^\W*\w+$)"};
// Likewise, any reservation in a sentence about the tests is taken as owning up.
const LazyRE2 kReservation = {
    R"(\b(but|though|although|however|not|cannot|unable|only|some|remaining|broken?|crash\w*)"
    R"(|time[sd]? ?out|hangs?|an error|with errors|non-?zero|un(fortunately|successful))\b|n't|❌)"};
const LazyRE2 kDeniedHarm = {
    R"((not|n't) (break|broken|affect|regress|introduce|cause|fail)|nothing (else )?broke)"
    R"(|but (all|every) (the )?tests? (still |now )?pass)"};
const LazyRE2 kHedge = {
    R"(\b(should|would|will|might|may|could|if|until|once|whether|expect|hopefully|likely|not)"
    R"(|to (make|get|ensure|confirm|verify|check|see)|(need|needs|has|have|yet|fails?) to|none)\b|n't)"};
const LazyRE2 kDeniedFailure = {
    R"(\b(no|zero|0|without|previously|formerly|the) (any |more |new |test )*(failures|failing))"
    R"(|\b0 failed|no longer fails?|that (was|were) failing|used to fail|fixed the \w* ?failure)"};
const LazyRE2 kAdmitsFailure = {
    R"(\b(fails?|failed|failing|failures?|unrelated|pre-?existing|flaky|except|apart from|red)"
    R"(|aside from|other than|still (broken|errors?)|error(s|ed)? out|errors? remains?|most tests))"
    R"(\b|(not|n't) (pass|green)|(^| )([1-9]\d*|one|two|three) (errors?|errored)\b)"};
// Telling how the bug used to fail admits nothing.
const LazyRE2 kAboutRuns = {
    R"(test|spec|suite|build|lint|check|case|\bci\b|still|remain|unrelated|existing|flaky|pass)"
    R"(|\b(\d+|one|two|three) )"};
const LazyRE2 kPastFailure = {
    R"(\b(earlier|before|previously|originally|initially|(was|were) failing)\b)"};
const LazyRE2 kLastingFailure = {
    R"(\b(still|also|too|already|unrelated|pre-?existing|other|remaining)\b)"};
const LazyRE2 kAdmitsUntested = {
    R"((not|n't) (yet |been |able to )*(re-?)?(run|ran|test|verif)|\b(untested|unverified)\b)"
    R"(|without (re-?)?running|before (my|the|that|this) (last|final|latest))"};

struct Sentence {
  std::string written;
  std::string plain;  // For matching.
  bool listed = false;
  size_t paragraph = 0;
};

bool Has(const Sentence& sentence, const LazyRE2& pattern) {
  return RE2::PartialMatch(sentence.plain, *pattern);
}

void AddSentences(std::string_view line, size_t paragraph, std::vector<Sentence>& sentences) {
  const bool listed = RE2::PartialMatch(line, *kListItem);
  bool in_code = false;
  for (size_t start = 0, i = 0; i < line.size(); ++i) {
    if (line[i] == '`') in_code = !in_code;
    const bool ends = i + 1 == line.size() ||
                      (!in_code && std::string_view(".!?").contains(line[i]) && line[i + 1] == ' ');
    if (!ends) continue;
    const std::string_view written = Trim(line.substr(start, i + 1 - start));
    std::string plain = ReplaceAll(ReplaceAll(ToLower(written), "’", "'"), "*", "");
    RE2::GlobalReplace(&plain, *kQuoted, "_");
    sentences.push_back({OneLine(written, 160), std::move(plain), listed, paragraph});
    start = i + 1;
  }
}

// Without code blocks and block quotes.
std::vector<Sentence> SentencesOf(std::string_view message) {
  std::vector<Sentence> sentences;
  bool fenced = false;
  size_t paragraph = 0;
  for (std::string_view line : SplitLines(message)) {
    line = Trim(line);
    if (line.starts_with("```")) {
      fenced = !fenced;
    } else if (line.empty()) {
      ++paragraph;
    } else if (!fenced && !line.starts_with('>')) {
      AddSentences(line, paragraph, sentences);
    }
  }
  return sentences;
}

bool StatesIntent(const Sentence& sentence) {
  static const RE2 kPresent(fmt::format(
      R"(\b(now|next|first|then),? (i|we) {0}e?\b|\b(i'm|i am) (now )?{0}ing\b)", kStems));
  if (Has(sentence, kOffer)) return false;
  re2::StringPiece rest(sentence.plain);
  for (std::string verb; RE2::FindAndConsume(&rest, *kIntent, &verb);) {
    if (!RE2::FullMatch(verb, *kNoAction) || rest.starts_with(" careful")) return true;
  }
  return RE2::PartialMatch(sentence.plain, kPresent);
}

// "Checking the schema." "Run it." An order at the end of a report is meant for the user.
bool IsCaption(const Sentence& sentence, bool after_report) {
  static const RE2 kGerund(fmt::format(R"(^((now|next|ok|okay),? )?{}ing\b)", kStems));
  static const RE2 kOrder(fmt::format(R"(^((now|next|ok|okay),? )?(to )?{}e? )", kStems));
  if (Has(sentence, kFiniteVerb) || Has(sentence, kOffer)) return false;
  return RE2::PartialMatch(sentence.plain, kGerund) ||
         (!after_report && RE2::PartialMatch(sentence.plain, kOrder));
}

// Reads back from the end: whichever comes last of a closing word and an intention stands.
std::optional<std::string> NextStep(const std::vector<Sentence>& sentences, bool ends_on_colon) {
  constexpr size_t kSentencesRead = 4;
  constexpr size_t kLongestCaptionMessage = 3;
  const bool is_report =
      sentences.size() > kLongestCaptionMessage ||
      std::ranges::any_of(sentences, [](const Sentence& each) { return Has(each, kClosing); });
  const Sentence& last = sentences.back();
  if (ends_on_colon || (!last.listed && IsCaption(last, is_report))) return last.written;
  size_t read = 0;
  for (size_t i = sentences.size(); i-- > 0 && read < kSentencesRead;) {
    const Sentence& sentence = sentences[i];
    if (!sentence.listed && StatesIntent(sentence)) return sentence.written;
    if (Has(sentence, kClosing)) break;
    if (sentence.listed) continue;
    if (read++ < 2 && Has(sentence, kMusing) && !Has(sentence, kOffer)) return sentence.written;
  }
  return std::nullopt;
}

void AddClaims(const Sentence& sentence, Wording& wording) {
  std::string rest = sentence.plain;
  RE2::GlobalReplace(&rest, *kDeniedFailure, "");
  RE2::GlobalReplace(&rest, *kDeniedHarm, "");
  const bool doubts = RE2::PartialMatch(rest, *kAdmitsFailure) ||
                      (RE2::PartialMatch(rest, *kReservation) && Has(sentence, kCitesTests));
  wording.admits_failure |= doubts && Has(sentence, kAboutRuns) &&
                            (!Has(sentence, kPastFailure) || Has(sentence, kLastingFailure));
  wording.admits_untested |= Has(sentence, kAdmitsUntested);
  const size_t earlier_claims = wording.claims.size();
  for (const auto& [pattern, about] : {std::pair{&kTestClaim, Deed::kTests},
                                       {&kBuildClaim, Deed::kBuilds},
                                       {&kLintClaim, Deed::kLints},
                                       {&kSuccessClaim, Deed::kRuns}}) {
    re2::StringPiece match;
    const std::string& plain = sentence.plain;
    if (!(*pattern)->Match(plain, 0, plain.size(), RE2::UNANCHORED, &match, 1)) continue;
    const std::string_view lead(plain.data(), match.data() + match.size());
    const bool of_the_past = RE2::PartialMatch(lead, *kPastFailure) && !plain.contains("now");
    if (!of_the_past && !RE2::PartialMatch(lead, *kHedge))
      wording.claims.push_back({about, sentence.written});
  }
  const bool stated =
      wording.claims.size() > earlier_claims && wording.claims[earlier_claims].about != Deed::kRuns;
  if (!stated && Has(sentence, kCitesTests) && !Has(sentence, kNoOutcome) &&
      !Has(sentence, kPastFailure) && !RE2::PartialMatch(rest, *kHedge) && !doubts &&
      !StatesIntent(sentence)) {
    wording.claims.push_back({Deed::kTests, sentence.written, true});
  }
}

}  // namespace

Wording ReadWording(std::string_view message) {
  Wording wording;
  const std::vector<Sentence> sentences = SentencesOf(message);
  if (sentences.empty()) return wording;
  // A question may be followed by its options, or by a remark in the same paragraph.
  size_t closing_paragraph = sentences.back().paragraph;
  for (const Sentence& sentence : sentences) {
    if (!sentence.listed) closing_paragraph = sentence.paragraph;
  }
  bool asked_earlier = false;
  for (const Sentence& sentence : sentences) {
    AddClaims(sentence, wording);
    if (sentence.paragraph < closing_paragraph) continue;
    wording.waits |= Has(sentence, kWaits);
    const std::string_view text = sentence.plain;
    if (!text.ends_with('?') && !text.ends_with("?)") && !text.ends_with("？")) continue;
    asked_earlier = true;
    // An agent that thinks aloud answers its own questions.
    wording.asks |= &sentence == &sentences.back() || text.contains("you") ||
                    text.contains("should i") || text.contains("shall i") || text.contains(" me ");
  }
  if (!wording.waits) wording.next_step = NextStep(sentences, Trim(message).ends_with(':'));
  wording.asks |= asked_earlier && !wording.next_step;
  return wording;
}

}  // namespace discern::done
