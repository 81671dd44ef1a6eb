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
    for (size_t at = 0; at < stream.size() + piece; at += piece) {
      const std::string bytes = at < stream.size() ? stream.substr(at, piece) : "";
      if (const auto message = reader.feed(bytes, data.size())) {
        found.push_back(message->kind + "|" + message->text + "|" + message->data);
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
  EXPECT_TRUE(hello.kernels.at(reference::Op::cast).has(Ability::scale));
  EXPECT_FALSE(hello.kernels.at(reference::Op::cast).has(Ability::strides));
}

TEST(Hello, RefusesWhatItDoesNotKnow) {
  const auto read = [](const char* text) { return [text] { parse_hello(text); }; };
  EXPECT_THAT(read("protocol 2\n"), refuses_with("protocol 1"));
  EXPECT_THAT(read("protocol 1\nop scale_add"), refuses_with("scaled_add"));
  EXPECT_THAT(read("protocol 1\nop cast stride"), refuses_with("strides"));
  EXPECT_THAT(read("protocol 1\nop repeat"), refuses_with("computes elements"));
  EXPECT_THAT(read("protocol 1\nop add\nop add"), refuses_with("two for add"));
}

TEST(Pace, AllowsForSizeAndForSlownessOnLargeCalls) {
  Pace pace;
  pace.record(1000, 3);
  EXPECT_EQ(pace.allowance(0, 5), 5);
  EXPECT_EQ(pace.allowance(1 << 24, 5), 10);
  pace.record(1 << 20, 2);
  EXPECT_EQ(pace.allowance(1 << 24, 5), 10 + 10 * 32);
}

}  // namespace
}  // namespace tilecheck::conformance
