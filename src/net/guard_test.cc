// Nothing here opens a socket: names go to a stub resolver, and URLs are only vetted.
#include "net/guard.h"

#include <gmock/gmock.h>

#include <map>

namespace discern::net {
namespace {

using ::testing::HasSubstr;
using Pairs = std::vector<std::pair<std::string, std::string>>;

AddressGuard StubGuard(const std::vector<std::string>& allowed = {}) {
  AddressGuard guard("read.allow", [](const std::string& host, const Deadline&) {
    const std::multimap<std::string, std::string> zone = {{"public.test", "93.184.216.34"},
                                                          {"mixed.test", "93.184.216.34"},
                                                          {"mixed.test", "10.1.2.3"},
                                                          {"wiki.corp.test", "10.1.2.4"},
                                                          {"tunnelled.test", "198.18.0.7"}};
    std::vector<Address> addresses;
    for (const auto& [name, address] : zone) {
      if (name == host) addresses.push_back(*Address::Parse(address));
    }
    return Result<std::vector<Address>>(addresses);
  });
  EXPECT_TRUE(guard.Allow(allowed));
  return guard;
}

std::string Verdict(const AddressGuard& guard, const std::string& url,
                    Route route = Route::kDirect) {
  const auto vetted = guard.Vet(ParseUrl(url).value(), route, {});
  return vetted ? "ok" : std::string(CodeName(vetted.error().code));
}

TEST(Url, IsNormalised) {
  for (const auto& [text, normal] :
       Pairs{{" HTTPS://Example.COM:443/a/../b?x=1#top\n", "https://example.com/b?x=1"},
             {"http://example.com", "http://example.com/"},
             {"http://user:word@example.com:81/", "http://example.com:81/"},
             {"http://bücher.example/é t?q=a b", "http://xn--bcher-kva.example/%C3%A9%20t?q=a%20b"},
             {"http://0x7f.1/", "http://127.0.0.1/"},
             {"http://１２７．１/", "http://127.0.0.1/"},
             {"http://[::1]:8080/a\r\nb", "http://[::1]:8080/ab"}}) {
    const auto url = ParseUrl(text);
    EXPECT_EQ(url ? url->text : url.error().message, normal);
  }
  for (const char* text : {"", "example.com", "ftp://example.com/", "file:///a", "http://",
                           "http://a b/", "http://example.com:99999/"}) {
    EXPECT_FALSE(ParseUrl(text)) << text;
  }
}

TEST(Url, ResolvesReferences) {
  const Url base = *ParseUrl("https://example.com/a/b.html?x=1");
  for (const auto& [reference, absolute] :
       Pairs{{"c.html", "https://example.com/a/c.html"},
             {"../c?at=1:2", "https://example.com/c?at=1:2"},
             {"?y=2", "https://example.com/a/b.html?y=2"},
             {"#top", base.text},
             {"//other.example/", "https://other.example/"},
             {"http://other.example", "http://other.example/"}}) {
    EXPECT_EQ(ResolveUrl(base, reference).value().text, absolute);
  }
  EXPECT_FALSE(ResolveUrl(base, "mailto:a@example.com"));
}

TEST(Address, TellsPublicFromTheRest) {
  for (const char* text : {"93.184.216.34", "172.32.0.1", "100.128.0.1", "2606:2800:220:1::1",
                           "64:ff9b::93.184.216.34"}) {
    EXPECT_TRUE(Address::Parse(text)->IsPublic()) << text;
  }
  for (const char* text :
       {"0.0.0.0", "10.0.0.1", "100.64.0.1", "127.9.9.9", "169.254.1.1", "172.31.255.255",
        "192.168.1.1", "198.19.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1",
        "fd00::1", "ff02::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"}) {
    EXPECT_FALSE(Address::Parse(text)->IsPublic()) << text;
  }
}

TEST(Guard, RefusesAHostWithAnyPrivateAddress) {
  const AddressGuard guard = StubGuard();
  EXPECT_EQ(Verdict(guard, "https://public.test/"), "ok");
  EXPECT_EQ(Verdict(guard, "https://unknown.test/"), "not_found");
  for (const char* url :
       {"http://mixed.test/", "http://localhost/", "http://app.localhost./", "http://2130706433/",
        "http://[::ffff:7f00:1]/", "http://public.test@10.1.2.3/"}) {
    EXPECT_EQ(Verdict(guard, url), "denied") << url;
  }
}

TEST(Guard, F6ARefusalNamesTheSettingThatAllowsARange) {
  const auto refused = StubGuard().Vet(*ParseUrl("https://tunnelled.test/a"), Route::kDirect, {});
  EXPECT_EQ(refused.error().message,
            "tunnelled.test (198.18.0.7) is a private or local address; to read it, add "
            "\"https://tunnelled.test\" or the address range to read.allow");
  const AddressGuard guard = StubGuard({"198.18.0.0/15"});
  EXPECT_EQ(Verdict(guard, "https://tunnelled.test/a"), "ok");
  EXPECT_EQ(Verdict(guard, "https://wiki.corp.test/"), "denied");
}

TEST(Guard, AnAllowanceGoesNoFurtherThanItsEntry) {
  for (const auto& [entry, allowed, refused] : std::vector<std::array<std::string, 3>>{
           {"http://localhost:3000/", "http://localhost:3000/a", "http://localhost:3001/"},
           {"localhost:3000", "https://localhost:3000/", "http://localhost/"},
           {"127.0.0.1", "http://localhost:3000/", "http://127.0.0.2/"},
           {"Wiki.Corp.test", "https://wiki.corp.test:8443/", "http://mixed.test/"},
           {"*.corp.test", "https://wiki.corp.test/", "http://10.1.2.4/"}}) {
    EXPECT_EQ(Verdict(StubGuard({entry}), allowed), "ok") << entry;
    EXPECT_EQ(Verdict(StubGuard({entry}), refused), "denied") << entry;
  }
  for (const char* entry : {"", "*", "10.0.0.0/33", "10.0.0.0/", "a.test/path"}) {
    EXPECT_THAT(StubGuard().Allow(entry).error().message, HasSubstr("read.allow: ")) << entry;
  }
}

TEST(Guard, BehindAProxyTheTargetIsVetted) {
  const AddressGuard guard = StubGuard();
  EXPECT_EQ(Verdict(guard, "https://only-the-proxy-knows.test/", Route::kThroughProxy), "ok");
  for (const char* url : {"http://wiki.corp.test/", "http://wiki/", "http://db.internal/"}) {
    EXPECT_EQ(Verdict(guard, url, Route::kThroughProxy), "denied") << url;
  }
}

}  // namespace
}  // namespace discern::net
