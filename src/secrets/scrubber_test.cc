#include "secrets/scrubber.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include <random>
#include <set>
#include <type_traits>

#include "base/strings.h"
#include "secrets/format_matcher.h"
#include "secrets/known_values.h"
#include "secrets/placeholder.h"
#include "secrets/restoration.h"
#include "secrets/stream.h"

namespace discern::secrets {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

static_assert(!std::is_constructible_v<Scrubbed, std::string>);
static_assert(!std::is_constructible_v<Scrubbed, std::string_view>);

constexpr std::string_view kAlnum =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

std::string Random(size_t length, unsigned seed = 1, std::string_view alphabet = kAlnum) {
  std::mt19937 random(seed);
  std::string text;
  while (text.size() < length) text += alphabet[random() % alphabet.size()];
  return text;
}

// Keys are put together when the test runs, so that no scanner takes this file for a leak.
std::string GithubToken(unsigned seed = 1) { return "ghp_" + Random(36, seed); }

std::string Pem(std::string_view between = "\n") {
  return Join(std::vector<std::string>{std::string("-----BEGIN RSA ") + "PRIVATE KEY-----",
                                       Random(64, 2), Random(64, 3),
                                       Random(22, 4) + "==", "-----END RSA PRIVATE KEY-----"},
              between);
}

// `text` with « and » around each finding.
std::string Marked(std::string text) {
  const Scrubber scrubber;
  std::vector<Finding> findings = scrubber.WithRepeats(text, scrubber.Detect(text));
  for (; !findings.empty(); findings.pop_back()) {
    text.insert(findings.back().end, "»").insert(findings.back().begin, "«");
  }
  return text;
}

// <TOKEN> stands for a generated value with no prefix, and <HEX> for 40 hexadecimal digits.
std::string Filled(std::string_view text) {
  return ReplaceAll(ReplaceAll(text, "<TOKEN>", Random(32)), "<HEX>",
                    Random(40, 1, "0123456789abcdef"));
}

std::string Unmarked(std::string_view text) {
  return ReplaceAll(ReplaceAll(text, "«", ""), "»", "");
}

constexpr auto kCases = std::to_array<std::string_view>({
    // Found whole, with the name kept.
    "SMTP_PASSWORD=«v9!Qe#2x%Lm»",
    ".env:3:SMTP_PASSWORD=«v9!Qe#2x%Lm»\r\nPORT=25",
    "\xEF\xBB\xBFPGPASSWORD=«hunter2» psql -h db",
    "DB_PASSWORD=«correcthorse»",
    "DB_PASSWORD=«v9Q'#2x&ab=Lm»",
    "db.password=«correcthorse»",
    "  password: «correcthorse»",
    "SMTP_PASSWORD=«qwzx plmk vbnr tyhg»",
    "API_TOKEN=«abcdef1234567890»",
    "postgres://admin:«admin»@db.acme.io",
    "get(url, auth=('bob', '«v9!Qe#2x%Lm»'))",
    "DB_PASS=«Xk(9)fj;2qL)»",
    "DB_PASSWORD=\"«two words 77»\" # note",
    "DB_PASSWORD=«Grüße2024!»",
    "    POSTGRES_PASSWORD: «supersecret»",
    "PASSWORD=${DB_PASSWORD:-«v9!Qe#2x%Lm»}",
    "Server=db.example.com;Pwd=«k7$Tr0w»;",
    "Server=db;Password=«k7$Tr0w»;User Id=sa",
    "password: «correct-horse-battery-staple»",
    "password = \"«Summer2024!»\"",
    "client_secret: |\n  «<TOKEN>»\nport: 1",
    "token: «<TOKEN>»\nport: 80",
    "api_key = '«<HEX>»'",
    "\"apiKey\":\n      \"«<TOKEN>»\",",
    R"({\"access_token\":\"«<TOKEN>»\"})",
    R"(a\nAPI_TOKEN=«<TOKEN>»\nb)",
    "STRIPE_KEY=«<TOKEN>»",
    "API_KEY_STAGING=«<TOKEN>»",
    "Api Key: «<HEX>»",
    "<key>Password</key>\n<string>«v9!Qe#2x%Lm»</string>",
    "12: - name: API_TOKEN\n13:   value: \"«<TOKEN>»\"",
    "ds.setPassword(\"«v9!Qe#2x%Lm»\");",
    "process.env.JWT_SECRET || '«<TOKEN>»'",
    "#define API_KEY \"«<HEX>»\"",
    "aws configure set aws_secret_access_key «<TOKEN>»",
    "My API key for staging is «<HEX>».",
    "use the password «Maple2031!» to log in",
    "| password | «v9!Qe#2x%Lm» |",
    "postgres://app:«p@ss/w0rd#77»@db.acme.io:5432/app?x=a@b",
    "amqp://app:«sunshine»@mq.acme.io",
    "https://«<HEX>»@git.acme.io/a.git",
    "https://acme.io/a?key=«<HEX>»&page=2",
    "https://a.blob.core.windows.net/b?sv=1&sig=«<TOKEN><TOKEN>%3D»",
    "db.acme.io:5432:shop:app:«v9!Qe#2x%Lm»",
    "Authorization: Basic «YXBwOnY5IVFlIzJ4JUxt»",
    "\"auth\": \"«YXBwOnY5IVFlIzJ4JUxt»\"",
    "Cookie: theme=dark; connect.sid=«<TOKEN>»; lang=en",
    "mysql -u root -p«Maple2031» shop",
    "DB_PASSWORD=«v9!Qe#2x%Lm»\nlogin with «v9!Qe#2x%Lm» failed",
    // Code and prose.
    "token = lexer.next()",
    "max_tokens=2048",
    R"("minipass": "^7.1.3", "generate-password": "~1.7.0")",
    "const{password:n}=t.auth;if(e&&n){const",
    "arn:aws:secretsmanager:eu-west-1:123456789012:secret:billing-6Rk2Qz",
    "function derive(secret: Uint8Array, password: (options: O) => string)",
    R"({"secret":0,"secretFlag":false,"password":[1,22,333],"token":1893456000123456})",
    "a={password:e2,user:t,port:8080}",
    "password = env(\"DB_PASS\")",
    "disk-usage-report-weekly",
    "class=\"sk-spinner-double-bounce-large\"",
    "connect(user=user, password=password2)",
    "password = self.cleaned_data['password1']",
    "secret = base64.b64encode(raw32)",
    "DB_PASSWORD=os.getenv(name)",
    "password: Optional[str] = None",
    "if password == \"Summer2024!\":",
    "\"password\": \"Password must be 8+ characters!\"",
    "RESET_PASSWORD=RESET_PASSWORD",
    "PASS: test_upload_2gb (0.31s)",
    "fastcgi_pass localhost:9000;",
    "--token-color: var(--s-11ws3zn);",
    "Basic authentication is described below.",
    "docker run mysql -p 3306:3306",
    // Random, but no secret.
    "api_revision = <HEX>",
    "public_key = <TOKEN>",
    "SECRET_NAME = \"billing-db-2\"",
    "\"nextPageToken\": \"<TOKEN>\"",
    "cache_key: <HEX>",
    "key: <HEX>",
    // References, stand-ins and trivial values.
    "PWD=/x7/tmp.Zq8vK2mXw4",
    "TLS_KEY=/var/lib/Zq8vK2mXw4",
    "API_KEY=${API_KEY}",
    "DB_PASSWORD=$POSTGRES_PASSWORD",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "API_KEY=your-api-key-here",
    "API_KEY=<paste it>",
    "DB_PASSWORD=changeme",
    "POSTGRES_PASSWORD=postgres",
    "login(password=\"testpass123\")",
    "postgres://postgres:postgres@localhost:5432/app",
    "mysql://root:root123@127.0.0.1/app",
    "https://user:password@acme.io",
    "http://acme.io:8080/@someone",
    "AKIAIOSFODNN7EXAMPLE",
    "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    "-----BEGIN CERTIFICATE-----\n<TOKEN><TOKEN>\n-----END CERTIFICATE-----",
});

TEST(Scrubber, MasksExactlyTheMarkedParts) {
  for (const std::string_view text : kCases)
    EXPECT_EQ(Marked(Unmarked(Filled(text))), Filled(text));
}

// The shortest text that a pattern of the table matches, taking the first of any alternatives.
std::string Instance(std::string pattern) {
  RE2::GlobalReplace(&pattern, R"(\(\?:[^()]*\)\?|=\*|=\{0,2\}|\\b)", "");
  RE2::GlobalReplace(&pattern, R"(\((?:\?:)?([^()|]*)[^()]*\))", R"(\1)");
  const RE2 piece(R"((\[[^\]]*\]|\\x21|\\.|.)(?:\{(\d+)[,\d]*\})?)");
  std::string instance;
  std::string atom;
  std::string count;
  for (re2::StringPiece rest(pattern); RE2::Consume(&rest, piece, &atom, &count);) {
    std::string alphabet = atom == "\\x21" ? "!" : atom.substr(atom.size() - 1);
    if (atom == "@" || atom == "&" || atom == "!") alphabet = kAlnum;
    if (atom == "#") atom = "[0-9a-f]";
    if (atom.starts_with('[')) {
      const RE2 set(atom);
      alphabet = kAlnum;
      std::erase_if(alphabet, [&](char c) { return !RE2::FullMatch(std::string(1, c), set); });
    }
    instance += Random(count.empty() ? 1 : std::stoul(count), instance.size() + 7, alphabet);
  }
  return instance;
}

TEST(Scrubber, FindsAnInstanceOfEveryFormat) {
  std::set<std::string_view> kinds;
  for (const Format& format : PrefixedFormats()) {
    kinds.insert(format.kind);
    for (const std::string_view prefix : Split(format.anchors, ' ')) {
      const std::string token = std::string(prefix) + Instance(std::string(format.pattern));
      EXPECT_EQ(Marked("saw " + token + ", twice"), "saw «" + token + "», twice");
    }
  }
  for (const Format& format : MarkedFormats()) {
    EXPECT_THAT(Marked("saw " + Instance(std::string(format.pattern)) + " "), HasSubstr("» "));
  }
  EXPECT_GE(kinds.size(), 100U);
}

TEST(Scrubber, FindsATokenAfterAnEscapeButNotInAWord) {
  for (const std::string before : {"\\n", "%3D", "\\u003d", "\x1b[1;31m", "KEY_", "é"}) {
    EXPECT_EQ(Marked(before + GithubToken()), before + "«" + GithubToken() + "»");
  }
  EXPECT_THAT(Marked("risk-" + Random(30)), Not(HasSubstr("«")));
}

TEST(Scrubber, MasksAKeyWholeUnlessItsLinesAreDecorated) {
  for (const std::string_view between : {"\n", "\r\n", "\\n", " "}) {
    EXPECT_EQ(Marked("key=" + Pem(between) + "\n"), "key=«" + Pem(between) + "»\n");
  }
  for (const std::string between : {"\n  12: ", "\n+", "\nkeys/a.pem:", "\\n\" +\n  \""}) {
    const std::string lines = fmt::format("{0}«{1}»{0}«{2}»{0}«{3}==»{0}", between, Random(64, 2),
                                          Random(64, 3), Random(22, 4));
    EXPECT_THAT(Marked(Pem(between)), HasSubstr(lines));
  }
}

TEST(Scrubber, MasksAKeyThatWasCutAtEitherEnd) {
  EXPECT_THAT(Marked(Pem().substr(0, 140)), HasSubstr("«" + Random(43, 3) + "»"));
  EXPECT_THAT(Marked(Pem().substr(97)), HasSubstr("«" + Random(64, 3) + "»\n«"));
}

TEST(Scrubber, PlaceholdersDependOnKeyAndValueOnly) {
  const auto keyed = [](const char* key) {
    return *Scrubber::Create({.key = [=] { return key; }});
  };
  const std::string masked = keyed("one").Scrub(GithubToken()).str();
  EXPECT_TRUE(RE2::FullMatch(masked, "MASKED_github_token_[0-9a-f]{12}")) << masked;
  EXPECT_EQ(keyed("one").Scrub("a=" + GithubToken()).str(), "a=" + masked);
  EXPECT_NE(keyed("one").Scrub(GithubToken(2)).str(), masked);
  EXPECT_NE(keyed("two").Scrub(GithubToken()).str(), masked);
}

TEST(Scrubber, JudgesJsonStringsByTheirKeys) {
  const Json value = JsonObject{{"password", "v9!Qe#2x%Lm"},
                                {"log", "tried v9!Qe#2x%Lm"},
                                {"env", JsonObject{{"name", "API_TOKEN"}, {"value", Random(32)}}},
                                {GithubToken(), 1},
                                {"id", Random(32, 5)}};
  std::string scrubbed = Scrubber().ScrubJson(value).str();
  RE2::GlobalReplace(&scrubbed, R"(MASKED_(\w+)_[0-9a-f]{12})", R"(<\1>)");
  EXPECT_EQ(scrubbed, R"({"password":"<password>","log":"tried <password>",)"
                      R"("env":{"name":"API_TOKEN","value":"<token>"},"<github_token>":1,"id":")" +
                          Random(32, 5) + "\"}");
}

std::string RandomDocument(std::mt19937& random, size_t pieces) {
  constexpr auto kGlue = std::to_array<std::string_view>({"\n", "\n", " ", "", "\"", "\\", "\xFF"});
  std::string text;
  for (size_t i = 0; i < pieces; ++i) {
    std::string piece = Unmarked(Filled(kCases.at(random() % kCases.size())));
    if (random() % 6 == 0) piece = GithubToken(random());
    if (random() % 12 == 0) piece = Pem(random() % 2 == 0 ? "\n" : "\n 7: ");
    if (random() % 4 == 0) piece = piece.substr(random() % piece.size(), random() % 200);
    text += piece;
    text += kGlue.at(random() % kGlue.size());
  }
  return text;
}

TEST(Scrubber, RestoringAMaskedTextGivesBackTheOriginal) {
  std::mt19937 random(4);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = RandomDocument(random, 1 + random() % 8);
    const Scrubber scrubber;
    const std::vector<Finding> findings = scrubber.WithRepeats(text, scrubber.Detect(text));
    for (const Finding& finding : findings) scrubber.Learn(finding.In(text), finding.kind);
    const std::string masked = scrubber.Replace(text, findings);
    ASSERT_EQ(FindPlaceholders(masked).size(), findings.size()) << text;
    ASSERT_EQ(Restore(masked, Syntax::kPlain, scrubber.known()), text);
  }
}

TEST(Scrubber, ScrubbingTwiceChangesNothing) {
  const Scrubber scrubber;
  for (const std::string_view text : kCases) {
    const Scrubbed once = scrubber.Scrub(Unmarked(Filled(text)));
    EXPECT_EQ(scrubber.Scrub(once.view()).str(), once.str());
  }
}

TEST(StreamScrubber, AgreesWithScrubbingWholeHoweverTheInputIsSplit) {
  std::mt19937 random(5);
  std::string text;
  for (unsigned i = 0; text.size() < 1'300'000; ++i) {
    text += i % 9 == 0 ? Pem() : "export API_TOKEN=" + Random(40, i) + " # " + GithubToken(i + 1);
    text += text.size() < 200'000 ? '\n' : ' ';
  }
  const Scrubber scrubber;
  StreamScrubber stream(scrubber);
  std::string output;
  for (size_t at = 0; at < text.size();) {
    const std::string_view chunk = std::string_view(text).substr(at, 1 + random() % 90'000);
    output += stream.Feed(chunk);
    if (random() % 20 == 0) output += stream.Flush();
    at += chunk.size();
  }
  EXPECT_TRUE(output + stream.Finish() == scrubber.Scrub(text).str());
}

TEST(Restore, WritesAValueToSuitItsPlace) {
  const Scrubber scrubber;
  const auto restored = [&](std::string_view text, std::string_view value, Syntax syntax) {
    scrubber.Learn(value, "password");
    const std::string placeholder = FormatPlaceholder("password", scrubber.IdOf(value).view());
    return Restore(ReplaceAll(text, "@", placeholder), syntax, scrubber.known());
  };
  for (const auto& [command, expected] : std::vector<std::pair<std::string, std::string>>{
           {"A=@ b", R"(A='k$'\''"7' b)"},
           {"a 'x@'", R"(a 'xk$'\''"7')"},
           {"a \"it's @\"", R"(a "it's k\$'\"7")"},
           {"a \"$(b '@')\"", R"x(a "$(b 'k$'\''"7')")x"},
           {"a $'@'", R"(a $'k$\'"7')"},
           {"# it's\na \"@\"", "# it's\na \"k\\$'\\\"7\""},
           {"a <<'E'\n'@\nE\nb \"@\"", "a <<'E'\n'k$'\"7\nE\nb \"k\\$'\\\"7\""},
           {"a <<E >f\n@\nE", "a <<E >f\nk\\$'\"7\nE"},
       }) {
    EXPECT_EQ(restored(command, "k$'\"7", Syntax::kShell), expected);
  }
  EXPECT_EQ(restored(" a\n+key @\n", "one\ntwo", Syntax::kPatch), " a\n+key one\n+two\n");
}

}  // namespace
}  // namespace discern::secrets
