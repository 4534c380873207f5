#include "mysql/migrate.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "core/text.hpp"
#include "queries/queries.hpp"

namespace crosstalk::mysql {

void migrate(Connection& connection, const std::string& component,
             const std::vector<std::string_view>& steps) {
  const auto sql = [](std::string_view name) { return queries::sql("migrations", name); };
  connection.execute(sql("limit_idle_time"));
  if (connection.query(sql("lock")).at(0, 0) != "1") {
    connection.execute(sql("restore_idle_time"));
    throw Error{"Another daemon is still changing the crosstalk_* tables", 0};
  }
  connection.execute(sql("create"));
  const Table stored = connection.query(sql("read"), Values{component});
  const std::int64_t found = stored.row_count() == 0 ? 0 : parse_number(*stored.at(0, 0)).value();
  for (std::int64_t version = found; version < std::ssize(steps); ++version) {
    const std::string script{steps[version]};
    for (const auto statement : absl::StrSplit(script, ";\n", absl::SkipWhitespace{})) {
      connection.execute({statement.data(), statement.size()});
    }
    connection.execute(sql("write"), Values{component, version + 1});
  }
  connection.query(sql("unlock"));
  connection.execute(sql("restore_idle_time"));
  if (found > std::ssize(steps)) {
    throw NewerFormat{
        fmt::format("The {} tables have format version {}, and this release knows versions up to "
                    "{}. Run a newer Crosstalk.",
                    component, found, steps.size())};
  }
}

}  // namespace crosstalk::mysql
