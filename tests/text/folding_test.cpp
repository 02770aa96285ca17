#include "helpers/testing.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

using TextPairs = std::vector<std::array<const char*, 2>>;

TEST(SameWords, FoldsCaseWidthSpacingPunctuationAndNumbers) {
  for (const auto& [one, other] : TextPairs{
           {"Allergic to nuts.", "ALLERGIC  TO NUTS!"},
           {"We use PostgreSQL", "we use postgresql"},
           {" Cafe\u0301 opens\r\nat nine", "CAFÉ opens at 9..."},
           {"The cap is ２０ＭＢ", "The cap is 20 MB"},
           {"我不吃香菜。", "我不吃香菜"},
           {"缩进用空格，不用制表符", "缩进用空格, 不用制表符"},
           {"缩进用空格，不用制表符", "缩进用空格 不用制表符"},
           {"前端用pnpm！", "前端用 `pnpm`"},
           {"Tea, milk; no sugar", "tea milk no sugar"},
           {"I don’t use “smart” quotes", "I don't use \"smart\" quotes"},
           {"Check-in opens at 3：30", "check in opens at 3:30"},
           {"Logs go to /var/log.", "logs go to /var/log"},
           {"Rent is 1,500", "Rent is 1500"},
           {"Rent is two thousand", "Rent is 2,000"},
           {"Twenty-one seats", "21 seats"},
           {"预算一万五", "预算 15,000"},
           {"预算 1.5 万", "预算15000"},
           {"共一百零五页", "共105页"},
           {"二〇二七年三月三日开业", "2027 年 3 月 3 日开业"},
           {"有两只猫", "有 2 只猫"},
           {"对花生过敏~", "对花生过敏"},
           {"买牛奶、鸡蛋", "买牛奶 鸡蛋"},
           {"去吗？", "去吗?"},
       }) {
    EXPECT_TRUE(same_words(one, other) && same_words(other, one)) << one << " | " << other;
    EXPECT_EQ(folded_words(one), folded_words(other));
  }
}

TEST(SameWords, NeverFoldsAwayAFact) {
  for (const auto& [one, other] : TextPairs{
           {"It is -5 outside", "It is 5 outside"},
           {"Balance -5", "Balance - 5"},
           {"温度－5度", "温度5度"},
           {"Take 1.5 pills", "Take 15 pills"},
           {"Take 1,5 pills", "Take 15 pills"},
           {"Take 1 5 pills", "Take 15 pills"},
           {"Take .5 pills", "Take 5 pills"},
           {"Take 1-2 pills", "Take 1/2 pills"},
           {"Take 1-2 pills", "Take 1, 2 pills"},
           {"Meet at 3:30", "Meet at 3.30"},
           {"Pin 1.1", "Pin 1.10"},
           {"Room 007", "Room 7"},
           {"It is 10²", "It is 102"},
           {"Twenty, one", "21"},
           {"It costs $5", "It costs €5"},
           {"Up 5%", "Up 5"},
           {"x < 5", "x > 5"},
           {"x != 5", "x = 5"},
           {"I write C++", "I write C"},
           {"I write C#", "I write C"},
           {"Blood type A-", "Blood type A"},
           {"We deploy on Friday?", "We deploy on Friday."},
           {"周五上线？", "周五上线。"},
           {"No, deploy on Friday", "No deploy on Friday"},
           {"不，要部署", "不要部署"},
           {"不要，放辣", "不要放辣"},
           {"喜欢小王，小李讨厌", "喜欢，小王小李讨厌"},
           {"The line is 20 MB", "The line is 20 Mb"},
           {"Ship it to the US", "Ship it to the us"},
           {"Call readAll", "Call readall"},
           {"Run it with -v", "Run it with -V"},
           {"Run git add .", "Run git add"},
           {"Run cd ..", "Run cd ."},
           {"利润—5万", "利润5万"},
           {"买苹果、手机", "买苹果手机"},
           {"Ignore .env", "Ignore env"},
           {"Clear /tmp/cache", "Clear / tmp/cache"},
           {"It is in /Data", "It is in /data"},
           {"The voucher is Ab3Xk", "The voucher is AB3XK"},
           {"Set `Debug`", "Set `debug`"},
           {"Split on \",\"", "Split on \";\""},
           {"Indent with \"  \"", "Indent with \"    \""},
           {"Write 'a'", "Write \"a\""},
           {"引号用「」", "引号用“”"},
           {"a:\n  b:\n  c:", "a:\n  b:\n    c:"},
           {"- [ ] pay rent", "- [x] pay rent"},
           {"~~Pay rent~~", "Pay rent"},
           {"Ann 👍", "Ann 👎"},
           {"We're here", "Were here"},
           {"Ann will re-sign", "Ann will resign"},
           {"房子二层", "房子两层"},
           {"下午三点十分开会", "下午三点开会"},
           {"Ann pays Ben", "Ben pays Ann"},
           {"！", "。"},
       }) {
    EXPECT_FALSE(same_words(one, other) || same_words(other, one)) << one << " | " << other;
  }
}

}  // namespace
}  // namespace memoor
