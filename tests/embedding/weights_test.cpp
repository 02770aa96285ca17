#include "embedding/weights.hpp"

#include "helpers/testing.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

/// The second row of a matrix with one column, saved under a task head's prefix.
template <class Bits>
Result<float> read_back(std::string_view type, Bits bits) {
  const std::array<Bits, 2> rows{0, bits};
  const auto header =
      fmt(R"({{"bert.w": {{"dtype": "{}", "shape": [2, 1], "data_offsets": [0, {}]}}}})", type, sizeof rows);
  const uint64_t length = header.size();
  const auto bytes = [](const auto& value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
  const TempFolder folder;
  must(write_file(folder / "weights", bytes(length) + header + bytes(rows), Sync::no));
  const Weights weights = TRY(Weights::open(folder / "weights"));
  float value = 0;
  TRY(weights.read(TRY(weights.find("w", 2, 1)), 1, {&value, 1}));
  return value;
}

TEST(Weights, AreReadInEachFloatingPointType) {
  EXPECT_EQ(must(read_back<uint32_t>("F32", 0xbfc0'0000)), -1.5F);
  EXPECT_EQ(must(read_back<uint16_t>("BF16", 0xbfc0)), -1.5F);
  EXPECT_EQ(must(read_back<uint16_t>("F16", 0xbe00)), -1.5F);
}

TEST(Weights, ThatAreNoNumbersAreRefused) {
  EXPECT_THAT(refusal(read_back<uint16_t>("F16", 0x7e00)).message, testing::HasSubstr("not a number"));
  EXPECT_THAT(refusal(read_back<uint8_t>("I8", 1)).message, testing::HasSubstr("no floating-point tensor"));
}

}  // namespace
}  // namespace memoor::embedding
