#include "notebook/notebook.hpp"

#include "core/cells.hpp"
#include "log/log.hpp"
#include "mysql/migrate.hpp"
#include "notebook/knowledge.hpp"
#include "queries/queries.hpp"

namespace crosstalk::notebook {
namespace {

std::string_view sql(std::string_view name) { return queries::sql("notebook", name); }
std::string_view holders_sql(std::string_view name) { return queries::sql("slice-holders", name); }

}  // namespace

void prepare(mysql::Connection& connection) {
  mysql::migrate(connection, "notebook", {sql("version_1")});
  mysql::migrate(connection, "slice-holders", {holders_sql("version_1")});
}

Pages read_pages(mysql::Connection& connection, const election::Fence& fence, WallTime now) {
  const std::string& region = fence.region;
  Table creatives;
  Table positions;
  fence.transaction(connection, [&] {
    connection.execute(sql("forget_forecasts"),
                       mysql::Values{region, epoch_ms(now - budget::knowledge_kept_for)});
    creatives = connection.query(sql("read_forecasts"), mysql::Values{region});
    positions = connection.query(sql("read_positions"), mysql::Values{region});
  });
  Pages pages;
  for (std::size_t row = 0; row < creatives.row_count(); ++row) {
    const auto text = std::bind_front(text_at, std::cref(creatives), row);
    if (std::optional<budget::Knowledge> knowledge = decode(text(2))) {
      pages.creatives.push_back({text(0), text(1), std::move(*knowledge)});
    } else {
      log::error("The forecast of campaign {}, creative {} is damaged, and is learnt anew.",
                 text(0), text(1));
    }
  }
  for (std::size_t row = 0; row < positions.row_count(); ++row) {
    const wins::Partition partition{text_at(positions, row, 0), text_at(positions, row, 1),
                                    static_cast<std::int32_t>(number_at(positions, row, 2))};
    pages.positions[partition] = number_at(positions, row, 3);
  }
  return pages;
}

void write_pages(mysql::Connection& connection, const election::Fence& fence, const Pages& pages) {
  const std::string& region = fence.region;
  mysql::Values creatives;
  for (const auto& [campaign, creative, knowledge] : pages.creatives) {
    creatives.insert(creatives.end(), {region, campaign, creative, epoch_ms(knowledge.active_at),
                                       knowledge.loss.missing.total.nanos(), encode(knowledge)});
  }
  mysql::Values positions;
  for (const auto& [partition, offset] : pages.positions) {
    positions.insert(positions.end(),
                     {region, partition.cluster, partition.topic, partition.index, offset});
  }
  fence.transaction(connection, [&] {
    connection.execute_rows(sql("write_forecasts"), creatives);
    connection.execute_rows(sql("write_positions"), positions);
  });
}

SliceNews read_slices(mysql::Connection& connection, std::int64_t after_revision) {
  SliceNews news;
  Table rows;
  connection.transaction([&] {
    news.revision = number_at(connection.query(sql("read_revision")), 0, 0);
    if (news.revision != after_revision) {
      // A lower one is that of a restored database.
      rows = connection.query(sql("read_slices"),
                              mysql::Values{news.revision < after_revision ? 0 : after_revision});
    }
  });
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const auto text = std::bind_front(text_at, std::cref(rows), row);
    const auto number = std::bind_front(number_at, std::cref(rows), row);
    news.slices.push_back({{text(0), text(1), static_cast<budget::Span>(number(2))},
                           text(3),
                           from_epoch_ms(number(4)),
                           Money::from_nanos(number(5)),
                           Money::from_nanos(number(6))});
  }
  return news;
}

void write_slices(mysql::Connection& connection, const election::Fence& fence,
                  const std::vector<budget::Slice>& slices, std::int64_t revision) {
  mysql::Values cells;
  for (const auto& [key, region, period, up_to, billed] : slices) {
    cells.insert(cells.end(),
                 {key.campaign, key.creative, static_cast<std::int64_t>(key.span), region,
                  epoch_ms(period), up_to.nanos(), billed.nanos(), revision + 1});
  }
  fence.transaction(connection, [&] {
    if (connection.execute(sql("raise_revision"), mysql::Values{revision}) == 0) return;
    connection.execute_rows(sql("write_slices"), cells);
  });
}

std::vector<std::string> check_in(mysql::Connection& connection, const election::Fence& fence,
                                  std::optional<Duration> timeout) {
  std::vector<std::string> freed;
  fence.transaction(connection, [&] {
    // First, so that a region which returns is either seen here or sees its slices cut.
    const std::int64_t revision = number_at(connection.query(sql("lock_revision")), 0, 0);
    connection.execute(holders_sql("check_in"), mysql::Values{fence.region});
    if (!timeout) return;
    const Table silent =
        connection.query(holders_sql("silent_regions"), mysql::Values{timeout->count()});
    for (std::size_t row = 0; row < silent.row_count(); ++row) {
      const std::string region = text_at(silent, row, 0);
      if (connection.execute(sql("free_slices"), mysql::Values{revision + 1, region}) > 0) {
        freed.push_back(region);
      }
    }
    if (!freed.empty()) connection.execute(sql("raise_revision"), mysql::Values{revision});
  });
  return freed;
}

}  // namespace crosstalk::notebook
