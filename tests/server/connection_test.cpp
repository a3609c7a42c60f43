#include <list>

#include "server/checks.hpp"

namespace firn::test {
namespace {

const std::string id_request = request_text("POST", "/v1/ids");

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

TEST(Connections, CloseWhenTheClientsVersionOrHeaderSaysSo) {
  const ServeProcess server;
  for (const std::string& last : {std::string("GET /v1/ids HTTP/1.0\r\n\r\n"),
                                  request_text("GET", "/v1/ids", "Connection: close\r\n")}) {
    RawConnection connection(server.port());
    connection.send("GET /v1/ids HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
    EXPECT_EQ(connection.read_message().header("connection"), "keep-alive");
    connection.send(last + id_request);
    const HttpReply reply = connection.read_message();
    EXPECT_EQ(reply.ids().size(), 1U);
    EXPECT_EQ(reply.header("connection"), "close");
    EXPECT_TRUE(connection.ends_cleanly());
  }
}

TEST(Connections, AnswerAPipelineInOrderThroughWaitsAndAHalfClose) {
  const ServeProcess server({"--layout", slow_layout});
  RawConnection connection(server.port());
  connection.send(repeated(
      id_request + request_text("GET", "/v1/ids/batch?count=40") + request_text("GET", "/healthz"),
      10));
  connection.half_close();

  std::vector<std::uint64_t> all;
  for (int round = 0; round < 10; ++round) {
    for (const std::size_t count : {1, 40}) {
      const auto ids = connection.read_message().ids();
      ASSERT_EQ(ids.size(), count);
      all.insert(all.end(), ids.begin(), ids.end());
    }
    ASSERT_EQ(connection.read_message().body, "ok\n");
  }
  EXPECT_TRUE(rising(all));
  EXPECT_TRUE(connection.ends_cleanly());
}

TEST(Connections, AnswerHeadWithoutABody) {
  const ServeProcess server;
  RawConnection connection(server.port());
  connection.send(request_text("HEAD", "/healthz") + request_text("HEAD", "/nothing") + id_request);
  EXPECT_EQ(connection.read_message(false).header("content-length"), "3");
  EXPECT_EQ(connection.read_message(false).status, 404);
  EXPECT_EQ(connection.read_message().status, 200);
}

TEST(Connections, IgnoreBodiesOfEitherKind) {
  const ServeProcess server;
  HttpClient client = server.client();
  const std::string body = repeated(request_text("GET", "/nothing"), 1000);
  for (const char* header : {"Content-Type: text/plain", "Transfer-Encoding: chunked"}) {
    EXPECT_EQ(client.send({"POST", "/v1/ids", {header}, body}).status, 200) << header;
    EXPECT_EQ(client.get("/healthz").status, 200);
  }
  EXPECT_EQ(client.connections(), 1);
}

TEST(Connections, InviteABodyOnlyIfItFits) {
  const ServeProcess server;
  RawConnection connection(server.port());
  connection.send(request_text("POST", "/v1/ids", "Expect: 100-Continue\r\nContent-Length: 2\r\n"));
  EXPECT_EQ(connection.read_message().status, 100);
  connection.send("{}");
  EXPECT_EQ(connection.read_message().status, 200);
  connection.send(
      request_text("POST", "/v1/ids", "Expect: 100-continue\r\nContent-Length: 9999999\r\n"));
  EXPECT_TRUE(refused(connection.read_message(), 413, "too_large"));
}

TEST(Connections, DeliverARefusalToAClientThatIsStillSending) {
  const ServeProcess server;
  const std::string filler(300'000, 'x');
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {request_text("POST", "/v1/ids", "Content-Length: 300000\r\n") + filler, 413, "too_large"},
      {request_text("GET", "/v1/ids", "Cookie: " + filler + "\r\n"), 431, "too_large"},
      {"\x16\x03\x01\x02" + filler, 400, "invalid_argument"},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "invalid_argument"},
  };
  for (const auto& [bytes, status, code] : cases) {
    RawConnection connection(server.port());
    EXPECT_TRUE(connection.send(id_request + bytes));
    EXPECT_EQ(connection.read_message().status, 200);
    EXPECT_TRUE(refused(connection.read_message(), status, code));
    EXPECT_TRUE(connection.ends_cleanly());
  }
}

TEST(Connections, ServeASlowSenderAndASlowReaderInFull) {
  const ServeProcess server;
  HttpClient client = server.client();
  RawConnection connection(server.port());
  for (const char byte : id_request) {
    connection.send({&byte, 1});
    ASSERT_EQ(client.get("/healthz").status, 200);
  }
  EXPECT_EQ(connection.read_message().status, 200);

  // 22 MB: far more than the sockets hold, so the server has to stop and go on.
  connection.send(repeated(request_text("GET", "/v1/ids/batch?count=10000"), 100));
  ASSERT_TRUE(eventually([&] { return connection.has_input(); }));
  EXPECT_LT(client.metric("firn_ids_total"), 500'000);
  for (int reply = 0; reply < 100; ++reply) {
    const std::string body = connection.read_message().body;
    ASSERT_EQ(std::count(body.begin(), body.end(), ','), 9'999);
  }
}

TEST(Connections, DropClientsThatAreIdleOrStall) {
  const ServeProcess server({"--idle-timeout", "500ms"});
  RawConnection idle(server.port());
  RawConnection deaf(server.port());
  deaf.send(repeated(request_text("GET", "/v1/ids/batch?count=10000"), 200));

  RawConnection dribbling(server.port());
  dribbling.send("GET /healthz HTTP/1.1\r\nHost: firn\r\nCookie: ");
  EXPECT_TRUE(eventually([&] { return !dribbling.send("x") || dribbling.has_input(); }));
  EXPECT_TRUE(refused(dribbling.read_message(), 408, "timeout"));
  EXPECT_TRUE(idle.ends_cleanly());

  HttpClient client = server.client();
  EXPECT_TRUE(
      eventually([&] { return client.metric("firn_http_connections_stalled_total") == 2; }));
  EXPECT_LT(client.metric("firn_ids_total"), 1'000'000);
}

TEST(Connections, SurviveClientsThatLeaveWhileTheyWait) {
  ServeProcess server({"--layout", slow_layout});
  for (int client = 0; client < 10; ++client) {
    RawConnection(server.port()).send(repeated(request_text("GET", "/v1/ids/batch?count=20"), 3));
  }
  HttpClient client = server.client();
  EXPECT_TRUE(eventually([&] { return client.metric("firn_http_connections") == 1; }));
  EXPECT_EQ(server.stop().status, 0);
}

// One that has read all that it was sent closes; one that has not resets.
TEST(Connections, AClientThatHangsUpLeavesTheQueue) {
  const ServeProcess server({"--layout", crawling_layout});
  HttpClient client = server.client();
  std::list<RawConnection> crowd;
  while (crowd.size() < 200) {
    const std::string unread = crowd.size() % 2 == 0 ? "" : request_text("GET", "/healthz");
    crowd.emplace_back(server.port())
        .send(unread + request_text("GET", "/v1/ids/batch?count=10000"));
  }
  ASSERT_TRUE(eventually([&] { return client.metric("firn_http_waits_total") == 200; }));
  crowd.clear();
  EXPECT_TRUE(eventually([&] { return client.metric("firn_http_connections") == 1; }));
  EXPECT_EQ(client.metric("firn_http_hangups_total"), 200);

  // While anybody is in the queue, every request joins it.
  EXPECT_TRUE(eventually([&] {
    const double waits = client.metric("firn_http_waits_total");
    return client.post("/v1/ids").status == 200 && client.metric("firn_http_waits_total") == waits;
  }));
}

TEST(Connections, RefuseOneOverTheLimitUntilThereIsRoom) {
  const ServeProcess server({"--max-connections", "2", "--threads", "2"});
  std::list<RawConnection> held;
  const auto join = [&] {
    held.emplace_back(server.port()).send(id_request);
    HttpReply reply = held.back().read_message();
    if (reply.status != 200) held.pop_back();
    return reply;
  };
  ASSERT_TRUE(eventually([&] { return join().status == 200 && held.size() == 2; }));
  EXPECT_TRUE(refused(join(), 503, "overloaded"));
  held.pop_front();
  EXPECT_TRUE(eventually([&] { return join().status == 200; }));
}

}  // namespace
}  // namespace firn::test
