// Counts the rows of each user agent in the Parquet files that it is given, for libs/uploads, which
// starts it and reads its frames.

#include <unistd.h>

#include <cstdio>
#include <span>
#include <string_view>

#include "column.hpp"
#include "open.hpp"
#include "uploads/frame.hpp"

namespace crosstalk::uploads {
namespace {

void print(Frame::Kind kind, std::string_view text, std::int64_t rows = 0) {
  const Frame frame{kind, static_cast<std::uint32_t>(text.size()), rows};
  std::fwrite(&frame, sizeof frame, 1, stdout);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void report_on(const char* file) {
  try {
    for (const auto& [user_agent, rows] : count_column(file, "device_settings.user_agent")) {
      print(Frame::Kind::user_agent, user_agent, rows);
    }
    print(Frame::Kind::counted, "");
  } catch (const Unfinished& cause) {
    print(Frame::Kind::unfinished, cause.what());
  } catch (const std::exception& cause) {
    print(Frame::Kind::unreadable, cause.what());
  }
}

}  // namespace
}  // namespace crosstalk::uploads

int main(int argc, char** argv) {
  if (argc < 2 || isatty(STDOUT_FILENO) != 0) {
    std::fputs("This is a helper of Crosstalk's. Use: crosstalkctl counts FILE...\n", stderr);
    return 2;
  }
  for (const char* file : std::span(argv, argc).subspan(1)) {
    crosstalk::uploads::report_on(file);
    // A crash must not take an earlier file's frames with it.
    if (std::fflush(stdout) != 0) return 1;
  }
}
