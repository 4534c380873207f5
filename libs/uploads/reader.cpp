#include "uploads/reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

namespace crosstalk::uploads {
namespace {

constexpr std::size_t argument_bytes_max = 100 << 10;  // Linux allows at least 128 kB.

// One run of crosstalk-parquet, on as many of the first paths as fit its command line.
class Child {
 public:
  explicit Child(std::span<const std::string> paths) {
    std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosstalk-parquet");
    std::vector<char*> arguments{program.data()};
    for (std::size_t bytes = 0; files_ < paths.size() && bytes < argument_bytes_max; ++files_) {
      arguments.push_back(const_cast<char*>(paths[files_].c_str()));
      bytes += paths[files_].size() + 1 + sizeof(char*);
    }
    arguments.push_back(nullptr);

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error{errno, std::generic_category(), "Cannot make a pipe"};
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    const int error =
        posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) {
      close(ends[0]);
      throw std::system_error{error, std::generic_category(), "Cannot run " + program};
    }
    output_ = fdopen(ends[0], "r");
  }

  Child(const Child&) = delete;
  ~Child() {
    if (pid_ != 0) {
      kill(pid_, SIGKILL);
      wait();
    }
    std::fclose(output_);
  }

  bool has_more() const { return files_ > 0; }

  Reading next() {
    --files_;
    Reading reading;
    for (Frame frame; std::fread(&frame, sizeof frame, 1, output_) == 1;) {
      std::string text(frame.text_size, '\0');
      if (std::fread(text.data(), 1, text.size(), output_) != text.size()) break;
      if (frame.kind != Frame::Kind::user_agent) {
        reading.result = frame.kind;
        reading.reason = std::move(text);
        return reading;
      }
      reading.rows_by_user_agent.emplace_back(std::move(text), frame.rows);
    }
    files_ = 0;
    return explain(wait());
  }

 private:
  int wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

  // Only a crash is the file's fault.
  static Reading explain(int status) {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE) {
      return {Frame::Kind::unreadable,
              fmt::format("It crashed the Parquet reader: {}.", sigdescr_np(signal))};
    }
    throw std::runtime_error{
        signal != 0 ? fmt::format("crosstalk-parquet was ended: {}", sigdescr_np(signal))
                    : fmt::format("crosstalk-parquet ended with status {}", WEXITSTATUS(status))};
  }

  std::size_t files_ = 0;
  pid_t pid_ = 0;
  std::FILE* output_ = nullptr;
};

}  // namespace

void read_files(std::span<const std::string> paths,
                const std::function<bool(std::size_t, Reading&)>& visit) {
  for (std::size_t index = 0; index < paths.size();) {
    for (Child child{paths.subspan(index)}; child.has_more(); ++index) {
      Reading reading = child.next();
      if (!visit(index, reading)) return;
    }
  }
}

}  // namespace crosstalk::uploads
