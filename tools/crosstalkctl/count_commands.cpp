#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "context.hpp"
#include "csv/write.hpp"
#include "terminal.hpp"
#include "uploads/name.hpp"
#include "uploads/reader.hpp"
#include "uploads/settings.hpp"
#include "windows/count_key.hpp"

namespace crosstalk::ctl {
namespace {

namespace fs = std::filesystem;

struct Row {
  WallTime start;
  windows::CountKey key;
  const windows::Sum* sum;
};

class Counts {
 public:
  explicit Counts(uploads::Counting counting) : counting_{std::move(counting)} {}

  void add_path(const fs::path& path) {
    if (!fs::is_directory(path)) return add_file(path);
    for (const fs::directory_entry& entry : fs::directory_iterator{path}) {
      if (entry.is_regular_file() && !uploads::is_temporary(entry.path().filename().string())) {
        add_file(entry.path());
      }
    }
  }

  // In the order of their times, in which no file is late.
  std::vector<windows::Window> sum() {
    std::vector<std::string> paths;
    std::vector<const uploads::Name*> names;
    for (const auto& [name, path] : files_) {
      names.push_back(&name);
      paths.push_back(path);
    }
    windows::Tumbler tumbler{{.size = counting_.rules.size, .bytes_max = SIZE_MAX}};
    std::int64_t offset = 0;
    uploads::read_files(paths, [&](std::size_t index, const uploads::Reading& reading) {
      const uploads::Name& name = *names[index];
      if (reading.result != uploads::Frame::Kind::counted) complain(paths[index], reading.reason);
      for (const auto& [user_agent, rows] : reading.rows_by_user_agent) {
        if (!counting_.admits(user_agent)) continue;
        const std::string key = windows::CountKey{user_agent, name.kind}.text();
        const windows::Fact fact{key, windows::Integer{rows}};
        tumbler.add(offset++, name.time, &fact, name.time);
      }
      return true;
    });
    if (!names.empty()) tumbler.close_by_clock(names.back()->time + counting_.rules.size);
    return tumbler.take_closed();
  }

  const std::vector<std::string>& problems() const { return problems_; }

 private:
  void add_file(const fs::path& path) {
    const auto name = uploads::Name::parse(path.filename().string());
    if (!fs::is_regular_file(path)) return complain(path, "There is no such file.");
    if (!name) return complain(path, uploads::misnamed_reason);
    files_.try_emplace(*name, path);  // A name counts once, as it does in the daemons.
  }

  void complain(const std::string& path, std::string_view reason) {
    problems_.push_back(fmt::format("{} is not counted. {}", path, reason));
  }

  uploads::Counting counting_;
  std::map<uploads::Name, std::string> files_;
  std::vector<std::string> problems_;
};

std::vector<Row> rows_of(const std::vector<windows::Window>& closed) {
  std::vector<Row> rows;
  for (const windows::Window& window : closed) {
    for (const auto& [key, sum] : window.sums) {
      rows.push_back({window.start, windows::CountKey::parse(key).value(), &sum});
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tie(row.start, row.key.user_agent, row.key.kind);
  });
  return rows;
}

// Quoted only if it has to be.
std::string cell_of(std::string_view text) {
  std::string cell = csv::text_cell(text);
  const bool is_plain = cell.size() == text.size() + 2 && text.find_first_of(",\r\n") == text.npos;
  return is_plain ? std::string{text} : cell;
}

void print_csv(const std::vector<Row>& rows) {
  const bool is_shown = isatty(STDOUT_FILENO) != 0;
  fmt::print("window_start,user_agent,kind,count\n");
  std::string start;
  for (const Row* previous = nullptr; const Row& row : rows) {
    if (previous == nullptr || previous->start != row.start) start = windows::text_of(row.start);
    const std::string cell = cell_of(row.key.user_agent);
    fmt::print("{},{},{},{}\n", start, is_shown ? printable(cell) : cell, row.key.kind,
               row.sum->total.text());
    previous = &row;
  }
}

Json json_of(const std::vector<Row>& rows) {
  Json all = Json::array();
  for (const Row& row : rows) {
    all.push_back({{"window_start", windows::text_of(row.start)},
                   {"user_agent", row.key.user_agent},
                   {"kind", row.key.kind},
                   {"count", row.sum->total.clamped()},
                   {"last_timestamp", windows::text_of(row.sum->latest)}});
  }
  return all;
}

Exit count(Context& context) {
  auto counting = uploads::Counting::read(context.config());
  context.check_config();
  if (context.has("--user-agent")) counting.user_agent = context.text("--user-agent");

  Counts counts{std::move(counting)};
  for (const std::string& path : context.list("FILE")) counts.add_path(path);
  const std::vector<windows::Window> closed = counts.sum();
  if (context.has("--json")) {
    context.print({{"counts", json_of(rows_of(closed))}, {"problems", counts.problems()}}, "");
  } else {
    print_csv(rows_of(closed));
  }
  for (const std::string& problem : counts.problems()) {
    fmt::print(stderr, "crosstalkctl: {}\n", printable(problem));
  }
  return counts.problems().empty() ? Exit::ok : Exit::failed;
}

}  // namespace

Commands count_commands() {
  return {{"counts",
           "Count the rows of Parquet files by hour, user agent and kind, with no servers",
           {{"FILE", "Files of impressions or clicks, or folders of them", Option::list, true},
            {"--user-agent", "Count only this one"}},
           count}};
}

}  // namespace crosstalk::ctl
