#include "cli/settings.hpp"

#include <cstdlib>

#include "helpers/testing.hpp"

namespace memoor::cli {
namespace {

using testing::HasSubstr;
using namespace std::chrono_literals;

class SettingsTest : public testing::Test {
 protected:
  /// Starts from no variables, whatever the person running the tests has set.
  SettingsTest() { ::clearenv(); }

  Result<Settings> load(std::string_view file, Arguments::Values flags = {}) {
    must(write_file(home_ / "config.toml", file, Sync::no));
    flags["--home"] = home_.path();
    const Command command;
    return load_settings(Arguments("memoor", command, std::move(flags)));
  }

  Path home() const { return canonical(home_.path()); }

 private:
  TempFolder home_;
};

TEST_F(SettingsTest, NeedNoFile) {
  const Settings settings = must(load(""));
  EXPECT_EQ(settings.service.vault, home() / "vault");
  EXPECT_EQ(settings.server.host, "127.0.0.1");
  EXPECT_EQ(settings.server.port, 8001);
  EXPECT_FALSE(settings.server.trust_local);
}

TEST_F(SettingsTest, AFlagWinsThenAVariableThenTheFile) {
  const char* file = "[server]\nport = 1\ntrust_local = true\n";
  EXPECT_EQ(must(load(file)).server.port, 1);
  EXPECT_TRUE(must(load(file)).server.trust_local);
  ::setenv("MEMOOR_SERVER_PORT", "2", 1);
  ::setenv("MEMOOR_SERVER_TRUST_LOCAL", "false", 1);
  EXPECT_EQ(must(load(file)).server.port, 2);
  EXPECT_FALSE(must(load(file)).server.trust_local);
  EXPECT_EQ(must(load(file, {{"--port", "3"}})).server.port, 3);
}

TEST_F(SettingsTest, UpstreamsComeFromTablesAndVariables) {
  ::setenv("MEMOOR_BACKEND_BASE", "http://backend", 1);
  ::setenv("MEMOOR_UPSTREAMS_MY_BOX_KEY", "secret", 1);
  ::setenv("MEMOOR_UPSTREAMS_SPARE_BASE", "http://spare", 1);
  ::setenv("MEMOOR_UPSTREAMS_SPARE_MODELS", "a, b*", 1);
  const auto upstreams = must(load("[upstreams.my-box]\nbase = 'http://box'\nprivacy = 'public'")).gateway.upstreams;
  ASSERT_EQ(upstreams.size(), 3);
  EXPECT_EQ(upstreams[0].base, "http://backend");
  EXPECT_EQ(upstreams[1].key, "secret");
  EXPECT_EQ(upstreams[1].privacy, Privacy::open);
  EXPECT_THAT(upstreams[2].models, testing::ElementsAre("a", "b*"));
  EXPECT_THAT(refusal(load("[upstreams.box]\nmodel = 'a'")).hint, HasSubstr("`models` under [upstreams.box]"));
}

TEST_F(SettingsTest, ReadAFileSavedOnWindows) {
  const ServiceOptions service =
      must(load("\xEF\xBB\xBF# 设置\r\nvault = '笔记'\r\n"
                "[embedding]\r\nurl = 'http://localhost:1/v1'\r\nkey = 'k'\r\nprivacy = 'public'\r\n"
                "[recall]\r\nmin_score = 0\r\n[repeats]\r\nmerge = 'off'\r\nthreshold = 0.9\r\n"
                "[retention]\r\nsessions = '2d'\r\naudit = 60\r\nrejected = 'forever'"))
          .service;
  EXPECT_EQ(service.vault, home() / "笔记");
  EXPECT_EQ(service.embedding.url, "http://localhost:1/v1");
  EXPECT_EQ(service.embedding.key, "k");
  EXPECT_EQ(name_of(service.embedding.privacy), "public");
  EXPECT_EQ(service.min_score, 0);
  EXPECT_EQ(service.repeats.merge, MergeMode::off);
  EXPECT_EQ(service.repeats.threshold, 0.9);
  EXPECT_EQ(service.retention.sessions, 48h);
  EXPECT_EQ(service.retention.audit, 60s);
  EXPECT_EQ(service.retention.rejected, std::nullopt);
}

TEST_F(SettingsTest, PathsStartWhereTheyWereWritten) {
  ::setenv("HOME", "/no-such-user", 1);
  EXPECT_EQ(must(load("vault = '~/notes/'")).service.vault, "/no-such-user/notes");
  EXPECT_EQ(must(load("", {{"--vault", "notes"}})).service.vault, std::filesystem::current_path() / "notes");
  EXPECT_EQ(must(load("embedding.model = './model'")).service.embedding.model, home() / "model");
  EXPECT_EQ(must(load("embedding.model = 'owner/name'")).service.embedding.model, "owner/name");
}

TEST_F(SettingsTest, AWrongValueIsTracedToItsPlace) {
  EXPECT_THAT(refusal(load("\n[repeats]\nthreshold = 86")).message,
              HasSubstr("config.toml, line 3: `threshold` must be a number from 0 to 1."));
  EXPECT_THAT(refusal(load("[embedding]\nmodel = none")).message, HasSubstr("config.toml, line 2"));
  EXPECT_THAT(refusal(load("", {{"--port", "http"}})).message, testing::StartsWith("--port: "));
  ::setenv("MEMOOR_REPEATS_MERGE", "similer", 1);
  const Error error = refusal(load(""));
  EXPECT_THAT(error.message, testing::StartsWith("MEMOOR_REPEATS_MERGE: "));
  EXPECT_EQ(error.hint, "Did you mean `similar`?");
}

TEST_F(SettingsTest, AnUnknownKeyGetsASuggestion) {
  EXPECT_EQ(refusal(load("[embedding]\nmodle = 'none'")).hint, "Did you mean `model` under [embedding]?");
  EXPECT_EQ(refusal(load("[embeddings]\nmodel = 'none'")).hint, "Did you mean `model` under [embedding]?");
  EXPECT_EQ(refusal(load("[server]\nvault = 'notes'")).hint, "Did you mean `vault` above the first table?");
}

TEST_F(SettingsTest, ErrorsNeverQuoteAValue) {
  for (const char* line : {"key = sk-hidden", "key = 'sk-hidden", "key = ['sk-hidden']", "url = 'sk-hidden'"}) {
    const Error error = refusal(load(std::string("[embedding]\n") + line));
    EXPECT_THAT(error.message + error.hint, testing::Not(HasSubstr("hidden")));
  }
}

TEST_F(SettingsTest, TheFingerprintFollowsOnlyWhatTheServiceUses) {
  const std::string plain = must(load("")).fingerprint;
  EXPECT_EQ(must(load("server.port = 1")).fingerprint, plain);
  EXPECT_NE(must(load("repeats.merge = 'off'")).fingerprint, plain);
}

}  // namespace
}  // namespace memoor::cli
