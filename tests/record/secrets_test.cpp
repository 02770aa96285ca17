#include "record/secrets.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

/// Joins pieces at `|`, and puts random-looking characters for `@N@`, so that no scanner finds a secret in this file.
std::string assemble(std::string text) {
  constexpr std::string_view kNoise = "q7Zk2Lm9Xw4Rt8Bv1Nc6Hd3Jf5Gs0PyAe7Ui2Oq9Wz4Ex8Cr1Vt6By3Nu5Mi0Ko";
  std::erase(text, '|');
  for (const size_t length : {20, 24, 32, 35, 36, 40, 48}) {
    const std::string mark = "@" + std::to_string(length) + "@";
    if (text.contains(mark)) text.replace(text.find(mark), mark.size(), kNoise.substr(0, length));
  }
  return text;
}

TEST(Secrets, AreFoundAndNamed) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"-----BEGIN |OPENSSH PRIV|ATE KEY-----\n@48@", "private key"},
      {"-----BEGIN |PRIV|ATE KEY-----", "private key"},
      {"令牌mmr|_@40@别外传", "Memoor"},
      {"AK|IA|Q7ZK2LM9XW4RT8BV", "AWS"},
      {"aws_secret_access_key = @40@", "API key"},
      {"use gh|p_@36@ for CI", "GitHub"},
      {"github|_pat_@48@", "GitHub"},
      {"xox|b-1234567890-@24@", "Slack"},
      {"AI|za@35@", "Google"},
      {"sk|_live_@24@", "Stripe"},
      {"密钥是sk|-@48@。", "API key"},
      {"sk|-ant-api03-@48@", "API key"},
      {"h|f_@35@", "API key"},
      {"LT|AI@20@", "API key"},
      {"ey|JhbGciOiJIUzI1NiJ9.ey|JzdWIiOiIxIn0.@40@", "signed token"},
      {"Authorization: Bearer @32@", "access token"},
      {R"({"api_key": "@32@"})", "API key"},
      {"postgres://app:s3c|ret!x@db.example/orders", "URL"},
      {"redis://:hun|ter@cache", "URL"},
      {"DB_PASS|WORD=correcthorse", "password"},
      {"**Pass|word:** hunter22.", "password"},
      {"数据库密|码：ｈｕｎｔｅｒ２２", "password"},
      {"the admin pass|word is Tr0ub4dor&3", "password"},
      {"wifi 密|码是 doufu2021", "password"},
      {"My Gmail pass|word is sunshine99!", "password"},
      {"银行卡密|码是 482913", "password"},
      {"The pass|word for the guest network is maple2tree", "password"},
      {"邮箱密|码改成了lantern88，别忘了", "password"},
      {"wifi pass|word harbour2019", "password"},
      {"pass|word:: Lg5eq!pass9", "password"},
      {"api_key:: @24@", "API key"},
      {"Pass|word (work): Wk9!aabb22", "password"},
      {"Pass|word:\n  Xk9mPq2vL7\nUser: ann", "password"},
      {"wifi密|码 abc12345678", "password"},
      {"p|w: Xk9mPq2vL7", "password"},
      {"pass|word - Xk9mPq2vL1", "password"},
      {"My bank P|IN is 4829.", "password"},
      {"https://api.example/v1/me?access_|token=@32@", "API key"},
      {"身份证号码是 110105|19491231|0021", "resident"},
      {"My ID number is 990105|19491331|0021", "resident"},
      {"card 4111 1111 |1111 1111 123", "card"},
      {"4242-4242-|4242-4242, 12/31", "card"},
      {"Pay with 55555555|55554444.", "card"},
      {"3782 822463 |10005", "card"},
      {"卡号６２００００００|０００００００５请保密", "card"},
      {"6205 5000 0000 |0000 004", "card"},
      {"Visa: 422222|2222222", "card"},
      {"身份证号110105|19491231|002X。", "resident"},
      {"１１０１０５ |１９４９１２３１ |００２ｘ", "resident"},
      {"her number is 536-|22-|1847", "Social Security"},
      {"SSN: 536|22|1847", "Social Security"},
  };
  for (const auto& [pieces, kind] : cases) {
    const std::string found(find_secret(assemble(pieces)).value_or(SecretFinding{}).kind);
    EXPECT_THAT(found, testing::HasSubstr(kind)) << pieces;
  }
}

TEST(Secrets, OrdinaryTextPasses) {
  for (const char* pieces : {
           "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
           "sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
           "41111111-1111-1111-8111-411111111111 and 550e8400-e29b-41d4-a716-446655440000",
           "order number 41111111|11111111, 订单号：41111111|11111111",
           "4111 1111 |1111 1112 fails its check, as does 110105|19491231|0021",
           "at 1767225600000, 20261015083000 and 2026-10-15T08:30:00Z",
           "ratio 0.41111111|11111111",
           "电话 13812345678，+86 138 1234 5678, (415) 555-0132, 415-555-0132, 010-6552-9988",
           "ISBN 978-3-16-148410-0, part 536-|22-|1847, 000-12-3456",
           "The API key is in 1Password. Password: 1Password, under Work",
           "密码在 1Password 里，密码：见保险柜",
           "password: required, and the password is rotated monthly",
           "password=${DB_PASSWORD} token: $GITHUB_TOKEN api_key = os.environ['KEY']",
           "api_key: YOUR_API_KEY_GOES_HERE password: ******** secret: op://work/db/password",
           "password: ~/.config/app/password, secret: prod/payments/stripe-key-2026",
           "postgres://user:password@localhost/db, http://localhost:8001/@me, git@github.com:a/b.git",
           "Tokens start with mmr_, keys with sk- or ghp_; see sk-learn-migration-notes-2026",
           "-----BEGIN PUBLIC KEY-----\n@48@",
           "https://www.example.com/explore/64f1?xsec_|token=@40@=&xsec_source=pc_share",
           "sk|-dxxxxxxxxxxxxxxxxxxxxxxxxxxxx3f9a and gh|p_XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
           "The password is base64-encoded, the password was changed on Monday, the password is **never** logged",
           "密码是 12 位以上，密码学 2024 年的课，password hashing uses bcrypt, PIN is required",
           "order id number 990105|19491331|0021",
           "id: m-pw3a4b5c6d7e, tx-pwd9x8y7z6w5v, passwordless2024x1, domains/notes/记得改密码-a3b4.md",
           "改密码2026x1.md",
           "Password for Gmail: Bitwarden. Password for the shop: ann1990@example.com knows it",
           "Sent the password to annie1990, and reset the password to something longer",
           "argon2id is the best password hash. The password is \"at least 12 characters\"",
           "Change the password\n- JIRA-1234\n- boarding pass: printed, pin 2024 to the board",
           "mysql runs on db-prod2024x1",
           "max_tokens: 4096, pwd: /srv/app",
           "\xff\xfe",
       }) {
    EXPECT_EQ(find_secret(assemble(pieces)).value_or(SecretFinding{}).kind, "") << pieces;
  }
}

TEST(Secrets, TheFirstIsReportedAtItsPlaceInTheOriginalText) {
  const std::string lead = "卡号：　";
  const auto found = find_secret(lead + assemble("４１１１1111|11111111 gh|p_@36@"));
  ASSERT_TRUE(found);
  EXPECT_EQ(found->kind, "a payment card number");
  EXPECT_EQ(found->offset, lead.size());
}

TEST(Secrets, AreMaskedWhole) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"CI uses gh|p_@48@, and so on.", "CI uses [hidden secret 1], and so on."},
      {"密|码：ｈｕｎｔｅｒ２２。再输一次 ｈｕｎｔｅｒ２２", "密码：[hidden secret 1]。再输一次 [hidden secret 2]"},
      {"pass|word: \"correct horse; battery\" here", "password: \"[hidden secret 1]\" here"},
      {"pass|word=hunter22,x;y!", "password=[hidden secret 1]"},
      {"redis://:hun|ter@cache", "redis://:[hidden secret 1]@cache"},
      {"a\n-----BEGIN |PRIV|ATE KEY-----\n@48@\nAb=\n-----END |PRIV|ATE KEY-----\nb", "a\n[hidden secret 1]\nb"},
      {"-----BEGIN |PRIV|ATE KEY-----\n@48@\n@40@\nAb==\n\nThe rest.", "[hidden secret 1]\n\nThe rest."},
      {"Nothing to hide.", "Nothing to hide."},
  };
  for (const auto& [pieces, masked] : cases) {
    EXPECT_EQ(mask_secrets(assemble(pieces)), masked);
    EXPECT_FALSE(find_secret(masked)) << masked;
    EXPECT_EQ(restore_secrets(masked, assemble(pieces)), assemble(pieces));
  }
}

TEST(Secrets, APasswordIsFoundWhereverPeoplePutItsLabel) {
  for (const char* pieces :
       {"Pass|word for Gmail: ~", "- 密|码\n  - ~\n", "- 密|码\r  - ~\r", "Pass|word:\n```\n~\n```",
        "I reset the pass|word to ~.", "my pass|word's ~", "~ is the wifi pass|word", "~ 是家里的 wifi 密|码",
        "pas|word is ~", "Wifi pass|word → ~", "mysql -u root -|p~", "user: ann pa|ss: ~", "支付密|码我设成了~"}) {
    const auto with = [&](const char* value) { return assemble(pieces).replace(assemble(pieces).find('~'), 1, value); };
    EXPECT_EQ(mask_secrets(with("Heron!9921q")), with("[hidden secret 1]"));
  }
  EXPECT_EQ(mask_secrets("密码 Heron@2021.cn"), "密码 [hidden secret 1]");
  EXPECT_EQ(mask_secrets("| wifi password | Tulip#4471x |"), "| wifi password | [hidden secret 1] |");
  EXPECT_EQ(mask_secrets("bank: HSBC\npin: 4821\n"), "bank: HSBC\npin: [hidden secret 1]\n");
  EXPECT_EQ(mask_secrets("The password is \"blue heron 42\""), "The password is \"[hidden secret 1]\"");
}

TEST(Secrets, AreFoundInATablesColumn) {
  const std::string head = "| Site | Password | Since |\n| --- | :------ | --- |\n";
  EXPECT_EQ(mask_secrets(head + "| bank | `Xk9#mPq2vL` | 2019 |\n| shop | required | 2020 |\n\n| a | b2b-shop1 |"),
            head + "| bank | `[hidden secret 1]` | 2019 |\n| shop | required | 2020 |\n\n| a | b2b-shop1 |");
}

TEST(Secrets, AreRestoredOnlyWhereTheyAreMaskedAgain) {
  const std::string original = assemble("The router's pass|word is doufu2021.");
  EXPECT_EQ(restore_secrets("New router. Its password is [hidden secret 1].", original),
            assemble("New router. Its pass|word is doufu2021."));
  EXPECT_EQ(restore_secrets("Read this out: [hidden secret 1]", original), std::nullopt);
}

TEST(Secrets, AreFoundAfterManyNearMisses) {
  std::string text;
  while (text.size() < 200'000) text += "password: required 1234567890123456 ";
  EXPECT_EQ(find_secret(text + assemble("gh|p_@36@")).value_or(SecretFinding{}).offset, text.size());
}

}  // namespace
}  // namespace memoor
