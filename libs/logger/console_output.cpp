#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <mutex>

#include "log_files/disk.hpp"
#include "logger/section.hpp"

namespace crosstalk::logger {
namespace {

// Lines on standard output.
class Console : public Output {
 public:
  void write(const Record& record) override { append_line(lines_, record); }
  bool full() const override { return lines_.size() >= 1 << 20; }

  // In pieces that a pipe takes without blocking, so that its reader cannot keep us from stopping.
  void flush() override {
    static std::mutex one_console;
    const std::scoped_lock lock{one_console};
    while (written_ < lines_.size()) {
      pollfd console{.fd = STDOUT_FILENO, .events = POLLOUT};
      if (poll(&console, 1, 1000) == 0) throw std::runtime_error{"Standard output is not read"};
      const std::string_view piece = std::string_view{lines_}.substr(written_, PIPE_BUF);
      const ssize_t count = ::write(STDOUT_FILENO, piece.data(), piece.size());
      log_files::check(count >= 0 || errno == EINTR, "write", "standard output");
      if (count > 0) written_ += count;
    }
    lines_.clear();
    written_ = 0;
  }

 private:
  std::string lines_;
  std::size_t written_ = 0;
};

}  // namespace

MakeOutput read_console_output(Section& /*section*/) {
  return [](Loop&, Tally&) { return std::make_unique<Console>(); };
}

}  // namespace crosstalk::logger
