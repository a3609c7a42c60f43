#include "server/raw_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "lib/text/strings.hpp"

namespace firn::test {

RawConnection::RawConnection(Descriptor connected) : socket_(std::move(connected)) {
  const timeval limit{.tv_sec = 60};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

RawConnection::RawConnection(std::uint16_t port)
    : RawConnection(Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), "connect");
  }
}

bool RawConnection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the other side does not read");
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void RawConnection::half_close() { shutdown(socket_.get(), SHUT_WR); }

long RawConnection::receive() {
  std::array<char, 65536> bytes;
  const ssize_t count = recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the other side says nothing");
  if (count > 0) input_.append(bytes.data(), static_cast<std::size_t>(count));
  return count;
}

HttpReply RawConnection::read_message(bool has_body) {
  while (input_.find("\r\n\r\n") == std::string::npos) {
    if (receive() <= 0) return {.body = "the connection ended"};
  }
  const std::string head = input_.substr(0, input_.find("\r\n\r\n") + 4);
  HttpReply message;
  if (head.starts_with("HTTP/1.1 ")) message.status = std::stoi(head.substr(9, 3));
  for (const std::string_view line : split(head, '\n')) message.add_header(line);

  const std::size_t size =
      has_body ? parse_unsigned(message.header("content-length")).value_or(0) : 0;
  while (input_.size() < head.size() + size) {
    if (receive() <= 0) return {.body = "the connection ended within the body"};
  }
  message.body = input_.substr(head.size(), size);
  input_.erase(0, head.size() + size);
  return message;
}

std::string RawConnection::read_through(char last) {
  while (input_.find(last) == std::string::npos) {
    if (receive() <= 0) throw std::runtime_error("the connection ended after: " + input_);
  }
  std::string text = input_.substr(0, input_.find(last) + 1);
  input_.erase(0, text.size());
  return text;
}

bool RawConnection::has_input() {
  pollfd source{socket_.get(), POLLIN, 0};
  return !input_.empty() || poll(&source, 1, 0) > 0;
}

bool RawConnection::ends_cleanly() { return input_.empty() && receive() == 0; }

std::string request_text(std::string_view method, std::string_view target,
                         std::string_view header_lines) {
  return std::string(method) + " " + std::string(target) + " HTTP/1.1\r\nHost: localhost\r\n" +
         std::string(header_lines) + "\r\n";
}

}  // namespace firn::test
