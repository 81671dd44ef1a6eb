#include "conformance/backends/protocol.h"

#include <gmock/gmock.h>

#include "conformance/backends/pace.h"
#include "reference/errors.h"

namespace tilecheck::conformance {
namespace {

auto refuses_with(const char* text) {
  return testing::ThrowsMessage<reference::InputError>(testing::HasSubstr(text));
}

TEST(MessageReader, FindsMessagesAmongPrintsWhereverTheStreamIsCut) {
  const std::string data("\0@tilecheck \n", 13);
  const std::string stream =
      "a@b @tile" + message_head("done", "text", data.size()) + data + "@@tilecheck error 0 0\n";
  for (size_t piece = 1; piece <= stream.size(); ++piece) {
    MessageReader reader;
    std::vector<std::string> found;
    std::string received(data.size(), '?');
    const std::array parts{std::span(received).first(5), std::span(received).subspan(5)};
    for (size_t at = 0; at < stream.size() + piece; at += piece) {
      const std::string bytes = at < stream.size() ? stream.substr(at, piece) : "";
      if (const auto message = reader.feed(bytes, data.size(), parts)) {
        found.push_back(message->kind + "|" + message->text + "|" +
                        received.substr(0, message->data_bytes));
      }
    }
    EXPECT_THAT(found, testing::ElementsAre("done|text|" + data, "error||")) << piece;
    EXPECT_EQ(reader.take_stray(), "a@b @tile@") << piece;
  }
}

TEST(MessageReader, RefusesBadHeadersBeforeTheirBodies) {
  const auto read = [](const std::string& bytes) {
    return [bytes] { MessageReader().feed(bytes, 100); };
  };
  EXPECT_THAT(read("@tilecheck done 0 101\n"), refuses_with("at most 100 bytes"));
  EXPECT_THAT(read("@tilecheck done 65537 0\n"), refuses_with("at most 65536 bytes"));
  EXPECT_THAT(read("@tilecheck done 0 -1\n"), refuses_with("data"));
  EXPECT_THAT(read("@tilecheck done 0\n"), refuses_with("data"));
  EXPECT_THAT(read("@tilecheck done 0 0 0\n"), refuses_with("KIND"));
  EXPECT_THAT(read("@tilecheck done 0 0\r\n"), refuses_with("terminal"));
  EXPECT_THAT(read("@tilecheck " + std::string(100, 'x')), refuses_with("KIND"));
}

TEST(Hello, ListsKernelsWithTheirAbilities) {
  const Hello hello = parse_hello("protocol 1\nname my kernels\nversion lib 2 beta\nop cast scale");
  EXPECT_EQ(hello.name, "my kernels");
  EXPECT_EQ(hello.versions.at("lib"), "2 beta");
  ASSERT_EQ(hello.kernels.size(), 1U);
  EXPECT_TRUE(hello.kernels.at(reference::parse_op("cast")).abilities.contains("scale"));
  EXPECT_FALSE(hello.kernels.at(reference::parse_op("cast")).abilities.contains(kStrides));
}

TEST(Hello, RefusesWhatItDoesNotKnow) {
  const auto read = [](const char* text) { return [text] { parse_hello(text); }; };
  EXPECT_THAT(read("protocol 2\n"), refuses_with("protocol 1"));
  EXPECT_THAT(read("protocol 1\nop scale_add"), refuses_with("scaled_add"));
  EXPECT_THAT(read("protocol 1\nop cast stride"), refuses_with("strides"));
  EXPECT_THAT(read("protocol 1\nop repeat"), refuses_with("computes elements"));
  EXPECT_THAT(read("protocol 1\nop add\nop add"), refuses_with("two for add"));
}

TEST(Hello, TakesOtherWordsAsLimits) {
  const Hello hello = parse_hello("protocol 1\nmemory shared\nop cast rank=2 strides finite");
  const Offer& cast = hello.kernels.at(reference::parse_op("cast"));
  EXPECT_EQ(cast.limits.text(), "rank=2 finite");
  EXPECT_TRUE(cast.abilities.contains(kStrides));
  EXPECT_EQ(hello.memory, Memory::shared);
  EXPECT_THAT([] { parse_hello("protocol 1\nop cast alignment=3"); },
              refuses_with("cast: alignment"));
}

TEST(Strays, KeepTheFirstWriteOverAnyRead) {
  Strays strays;
  for (const char* text : {"read 0 7", "write 2 -3", "read 1 9", "write 1 9"}) strays.add(text);
  EXPECT_THAT(strays.access, testing::Optional(testing::FieldsAre(true, 2U, -3)));
  EXPECT_THAT([&] { strays.add("read 0"); }, refuses_with("stray"));
}

TEST(Pace, AllowsForSizeAndForSlownessOnLargeCalls) {
  using reference::Op;
  Pace pace(5);
  pace.record(reference::parse_op("add"), 1000, 3);
  EXPECT_EQ(pace.allowance(reference::parse_op("add"), 0), 60);
  EXPECT_EQ(pace.allowance(reference::parse_op("add"), 1 << 24), 60 + 5);
  pace.record(reference::parse_op("add"), 1 << 20, 2);
  EXPECT_EQ(pace.allowance(reference::parse_op("add"), 1 << 28), 60 + 5 + 10 * 512);
  EXPECT_EQ(pace.allowance(reference::parse_op("cast"), 1 << 28), 60 + 16 * 5);
}

TEST(Pace, WaitsAfterAHangOnlyForCompilingThatItHasSeen) {
  using reference::Op;
  Pace pace(5);
  pace.record_hang();
  EXPECT_EQ(pace.allowance(reference::parse_op("add"), 0), 5);
  pace.record(reference::parse_op("cast"), 0, 7);
  EXPECT_EQ(pace.allowance(reference::parse_op("add"), 0), 5 + 3 * 7);
  EXPECT_EQ(Pace(0.25).allowance(reference::parse_op("add"), 0), 3);
  EXPECT_EQ(Pace(1000).allowance(reference::parse_op("add"), 0), 1055);
}

}  // namespace
}  // namespace tilecheck::conformance
