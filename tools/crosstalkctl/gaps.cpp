#include "gaps.hpp"

#include "audit/audit.hpp"
#include "context.hpp"
#include "core/cells.hpp"
#include "loop/loop.hpp"
#include "queries/queries.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

Json read_open_gaps(Context& context) {
  const Table rows =
      context.database().query(queries::sql("gaps", "open"), mysql::Values{context.region()});
  Json gaps = Json::array();
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const auto text = std::bind_front(text_at, std::cref(rows), row);
    const auto number = std::bind_front(number_at, std::cref(rows), row);
    gaps.push_back({{"id", number(0)},
                    {"noticed_at", text(1)},
                    {"event", text(2)},
                    {"topic", text(3)},
                    {"partition", number(4)},
                    {"cause", text(5)},
                    {"stopped_at", number(6)},
                    {"resumed_at", number(7)}});
  }
  return gaps;
}

// Only those that were read, since one that has opened since has not been shown.
void accept(Context& context, const Json& gaps) {
  mysql::Connection& database = context.database();
  database.transaction([&] {
    std::vector<audit::Entry> trail;
    for (const Json& gap : gaps) {
      database.execute(queries::sql("gaps", "accept"),
                       mysql::Values{gap.at("id").get<std::int64_t>()});
      trail.push_back({read_clocks().wall, caller(), "gaps --accept", "gap " + text_of(gap, "id"),
                       api::dump(gap), "null"});
    }
    audit::write(database, context.region(), trail);
  });
}

std::string table_of(const Json& gaps) {
  TextTable table{{"NOTICED (UTC)", "TOPIC", "PARTITION", "CAUSE", "STOPPED AT", "RESUMED AT"}};
  for (const Json& gap : gaps) {
    table.add({text_of(gap, "noticed_at"), text_of(gap, "topic"), text_of(gap, "partition"),
               text_of(gap, "cause"), text_of(gap, "stopped_at"), text_of(gap, "resumed_at")});
  }
  return table.text();
}

Exit gaps(Context& context) {
  const Json open = read_open_gaps(context);
  const bool accepts = context.has("--accept");
  if (accepts) accept(context, open);
  const std::string advice =
      accepts ? "Accepted. Spending goes on from what the ledger holds.\n"
              : "What these records cost is missing from the ledger, so spending is paused. Book "
                "it from the\nexchange's figures or data-logger's files, with `crosstalkctl "
                "adjust`. Then run\n`crosstalkctl gaps --accept`.\n";
  context.print({{accepts ? "accepted" : "open", open}},
                open.empty() ? "No gap is open.\n" : table_of(open) + advice);
  return open.empty() || accepts ? Exit::ok : Exit::attention;
}

}  // namespace

Command gaps_command() {
  return {"gaps",
          "Show where Kafka lost spend before it was counted, which pauses spending",
          {{"--accept", "Go on spending from what the ledger holds", Option::flag}},
          gaps};
}

}  // namespace crosstalk::ctl
