// gate-load PORT CONNECTIONS COUNT RATE < BODIES
//
// Posts COUNT requests to /inventory on loopback, with the lines of standard input as their bodies
// in turn. RATE is requests a second, or 0 for as fast as they are answered. At a rate, latency
// counts from when a request was due, so that a stall is not hidden by the wait for a connection.

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), what};
}

class Connection {
 public:
  explicit Connection(int port) : socket_{socket(AF_INET, SOCK_STREAM, 0)} {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    require(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
            "connect");
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }

  int descriptor() const { return socket_; }

  void send(const std::string& request, Clock::time_point due) {
    require(write(socket_, request.data(), request.size()) == std::ssize(request), "write");
    due_at = due;
  }

  // Once the answer is whole: how many of its verdicts are true.
  std::optional<std::int64_t> receive() {
    static std::array<char, 1 << 16> buffer;
    const ssize_t size = read(socket_, buffer.data(), buffer.size());
    require(size > 0, "read");
    input_.append(buffer.data(), size);
    const std::size_t head_end = input_.find("\r\n\r\n");
    if (head_end == std::string::npos) return std::nullopt;
    constexpr std::string_view length = "Content-Length: ";
    const std::size_t body_size = std::stoul(input_.substr(input_.find(length) + length.size(), 9));
    if (input_.size() < head_end + 4 + body_size) return std::nullopt;
    if (!input_.starts_with("HTTP/1.1 200")) throw std::runtime_error{input_};
    input_.erase(0, head_end);
    const std::int64_t admitted = std::ranges::count(input_, 't');
    input_.clear();
    return admitted;
  }

  std::optional<Clock::time_point> due_at;  // Of the request that it waits for.

 private:
  int socket_;
  std::string input_;
};

void run(std::vector<Connection>& connections, const std::vector<std::string>& requests,
         std::size_t count, double rate) {
  std::vector<pollfd> watched;
  watched.reserve(connections.size());
  for (const Connection& each : connections) watched.push_back({each.descriptor(), POLLIN});
  std::vector<double> latencies;
  std::int64_t admitted = 0;
  const Clock::time_point start = Clock::now();
  const auto due_at = [&](std::size_t number) {
    if (rate == 0) return Clock::now();
    return start + duration_cast<Clock::duration>(Seconds{static_cast<double>(number) / rate});
  };

  for (std::size_t sent = 0; latencies.size() < count;) {
    for (Connection& connection : connections) {
      if (connection.due_at || sent == count) continue;
      const Clock::time_point due = due_at(sent);
      if (due > Clock::now()) break;
      connection.send(requests[sent++ % requests.size()], due);
    }
    const timespec wait = rate == 0 ? timespec{30, 0} : timespec{0, 1};
    require(ppoll(watched.data(), watched.size(), &wait, nullptr) > 0 || rate > 0, "no answer");
    for (std::size_t index = 0; index < watched.size(); ++index) {
      if (watched[index].revents == 0) continue;
      const std::optional<std::int64_t> trues = connections[index].receive();
      if (!trues) continue;
      admitted += *trues;
      const Clock::time_point due = std::exchange(connections[index].due_at, {}).value();
      latencies.push_back(Seconds{Clock::now() - due}.count());
    }
  }
  const Seconds taken = Clock::now() - start;
  std::ranges::sort(latencies);
  fmt::print(R"({{"admitted":{},"seconds":{},"median_ms":{},"p99_ms":{}}})", admitted,
             taken.count(), 1000 * latencies.at(count / 2), 1000 * latencies.at(count * 99 / 100));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) throw std::runtime_error{"it takes four arguments"};
    std::vector<std::string> requests;
    for (std::string body; std::getline(std::cin, body);) {
      requests.push_back(
          fmt::format("POST /inventory HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
                      body.size(), body));
    }
    if (requests.empty()) throw std::runtime_error{"standard input has no body"};
    std::vector<Connection> connections;
    for (int left = std::stoi(argv[2]); left > 0; --left)
      connections.emplace_back(std::stoi(argv[1]));
    run(connections, requests, std::stoul(argv[3]), std::stod(argv[4]));
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "gate-load: {}\n", failure.what());
    return 1;
  }
}
