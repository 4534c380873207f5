#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "protocol/context.hpp"
#include "protocol/snapshot.hpp"
#include "store/keyspace.hpp"
#include "store/record.hpp"
#include "store/zmtp.hpp"

namespace crosstalk::store {
namespace {

using namespace std::string_literals;
using nlohmann::json;
using Texts = std::vector<std::string>;

TEST(Operations, WhatWouldEndAStoreListenerIsNotRead) {
  const json good{{"origin", "o"}, {"command", "set"}, {"key", "k"}, {"payload", 1}, {"expire", 5}};
  protocol::OperationReader reader;
  ASSERT_TRUE(reader.read(good.dump()));
  for (const char* change :
       {R"({"origin":null})", R"({"origin":1})", R"({"command":null})", R"({"command":"get"})",
        R"({"key":null})", R"({"key":7})", R"({"expire":"5"})", R"({"expire":-1})",
        R"({"expire":null})", R"({"expire":1e30})", R"({"command":"del","expire":[]})",
        R"({"command":"incr","expire":0})"}) {
    json bad = good;
    bad.merge_patch(json::parse(change));
    EXPECT_FALSE(reader.read(bad.dump())) << change;
  }
}

TEST(Operations, OfRepeatedOrEscapedMembersTheReaderSeesWhatJavaDoes) {
  protocol::OperationReader reader;
  EXPECT_EQ(reader.read(R"({"origin":"o","command":"del","key":"a","k\u0065y":"\u0062"})")->key,
            "b");
}

TEST(Operations, WrittenOnesAreAsciiWithoutPingAndReadBackTheSame) {
  const std::string text = "Ping \\Ping P \"é€😀\"\n";
  const std::string body = protocol::write_set("o", text, json(text).dump(), from_epoch_ms(5));
  EXPECT_EQ(body.find("Ping"), std::string::npos);
  EXPECT_TRUE(std::ranges::all_of(body, [](char c) { return c >= ' ' && c <= '~'; }));
  protocol::OperationReader reader;
  EXPECT_EQ(reader.read(body)->key, text);
  EXPECT_EQ(json::parse(reader.payload()), text);
}

RC_GTEST_PROP(Operations, AnyBytesAsAKeyGiveAReadableBody, (const std::string& key)) {
  RC_ASSERT(protocol::OperationReader{}.read(protocol::write_del("o", key)).has_value());
}

TEST(Snapshot, SizesAreSixBytesWideUpToTheLargest) {
  std::string stream;
  ASSERT_TRUE(protocol::append_to_snapshot(stream, "{}"));
  ASSERT_TRUE(protocol::append_to_snapshot(stream, std::string(999'999, 'x')));
  EXPECT_FALSE(protocol::append_to_snapshot(stream, std::string(999'994, 'x') + "é"));
  EXPECT_EQ(stream.substr(0, 15), "     2{}999999x");

  stream += "     9cut";
  std::string_view rest = stream;
  EXPECT_EQ(protocol::take_snapshot_bodies(rest).size(), 2);
  EXPECT_EQ(rest, "     9cut");
  rest = "{not a size";
  EXPECT_THROW(protocol::take_snapshot_bodies(rest), std::runtime_error);
}

RC_GTEST_PROP(File, DamageAnywhereKeepsExactlyTheRecordsBeforeIt, (Texts bodies, bool cut)) {
  bodies.emplace_back("last");
  std::string file{file_header};
  std::vector<std::size_t> ends;
  for (const std::string& body : bodies) {
    ends.push_back((file += encode(Record{Kind::value, "key", body})).size());
  }
  const auto place = *rc::gen::inRange(file_header.size(), file.size());
  if (cut) {
    file.resize(place);
  } else {
    file[place] = static_cast<char>(file[place] ^ (1 << *rc::gen::inRange(0, 8)));
  }

  Texts read;
  read_records("file", file, [&](const Record& record) { read.emplace_back(record.body); });
  bodies.resize(std::ranges::upper_bound(ends, place) - ends.begin());
  RC_ASSERT(read == bodies);
}

RC_GTEST_PROP(Keyspace, AgreesWithAMap,
              (const std::vector<std::tuple<std::uint8_t, std::string, std::uint8_t>>& steps)) {
  Keyspace keys;
  std::map<std::string, std::pair<std::string, WallTime>> model;
  WallTime now;
  for (const auto& [number, body, life] : steps) {
    const std::string key = std::to_string(number % 8);
    if (life % 4 == 0) {
      keys.erase(key);
      model.erase(key);
    } else {
      keys.put({Kind::value, key, body, now + Duration{life}});
      model[key] = {body, now + Duration{life}};
    }
    now += 10ms;
    keys.sweep(now);
    std::erase_if(model, [&](const auto& entry) { return entry.second.second <= now; });

    std::size_t bytes = 0;
    for (const auto& [name, value] : model) {
      const Record expected{Kind::value, name, value.first, value.second};
      RC_ASSERT(keys.find(name, now).value_or(Record{}) == expected);
      bytes += encoded_size(expected);
    }
    RC_ASSERT(keys.size() == model.size());
    RC_ASSERT(keys.encoded_bytes() == bytes);
  }
}

const std::string signature = "\xff\0\0\0\0\0\0\0\1\x7f"s;

std::string handshake(const std::string& type) {
  const std::string ready = "\5READY\13Socket-Type\0\0\0"s + static_cast<char>(type.size()) + type;
  return signature + "\3\1NULL" + std::string(48, '\0') + '\4' + static_cast<char>(ready.size()) +
         ready;
}

struct Connection {
  explicit Connection(zmtp::Peer peer) : session{peer} {}

  void feed(const std::string& bytes) {
    input += bytes;
    std::vector<Message> messages;
    const std::size_t used = session.read(input, output, messages);
    for (const Message& message : messages) bodies.emplace_back(message.body);
    input.erase(0, used);
  }

  zmtp::Session session;
  std::string input;
  std::string output;
  Texts bodies;
};

RC_GTEST_PROP(Zmtp, MessagesSurviveAnySplitOfTheStream, (Texts bodies, bool old_version)) {
  bodies.emplace_back(*rc::gen::inRange(254, 258), 'x');
  std::string stream = old_version ? signature + "\1\1\0\0"s : handshake("XPUB");
  for (const std::string& body : bodies) zmtp::append_message(stream, "topic", body);
  Connection connection{zmtp::Peer::publisher};
  for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
    size = *rc::gen::inRange<std::size_t>(1, 200);
    connection.feed(stream.substr(at, size));
  }
  RC_ASSERT(connection.bodies == bodies);
  RC_ASSERT(connection.output.ends_with("\0\1\1"s));  // We subscribe to everything.
}

TEST(Zmtp, AHeartbeatBetweenFramesIsAnsweredOnce) {
  Connection connection{zmtp::Peer::publisher};
  connection.feed(handshake("PUB"));
  connection.output.clear();
  connection.feed("\1\1t\4\11\4PING\0\0id"s);
  connection.feed("\0\4body"s);
  EXPECT_EQ(connection.bodies, Texts{"body"});
  EXPECT_EQ(connection.output, "\4\7\4PONGid");
}

TEST(Zmtp, SubscriptionsMatchByPrefixUntilCancelled) {
  Connection connection{zmtp::Peer::subscriber};
  connection.feed(handshake("SUB") + "\0\4\1con"s);
  EXPECT_TRUE(connection.session.is_subscribed_to("context"));
  EXPECT_FALSE(connection.session.is_subscribed_to("commands"));
  connection.feed("\0\4\0con"s);
  EXPECT_FALSE(connection.session.is_subscribed_to("context"));
}

TEST(Zmtp, APeerThatBreaksTheProtocolOrALimitIsRefused) {
  for (const std::string& stream : {
           "GET / HTTP/1.1"s,
           handshake("SUB"),
           signature + "\3\0CURVE"s + std::string(47, '\0'),
           handshake("PUB").substr(0, 64) + "\4\7\5READY\77",
           handshake("PUB") + '\2' + std::string(8, '\xff'),
           handshake("PUB") + std::string(3 * zmtp::frames_max, '\1'),
       }) {
    EXPECT_THROW(Connection{zmtp::Peer::publisher}.feed(stream), zmtp::Error);
  }
}

}  // namespace
}  // namespace crosstalk::store
