#include "kafka/reader.hpp"

namespace crosstalk::kafka {
namespace {

GroupReader::Listener by_index(Reader::Listener listener) {
  return {std::move(listener.on_readable),
          [on_assigned = std::move(listener.on_assigned)](const std::vector<Partition>& assigned) {
            std::vector<std::int32_t> indexes;
            indexes.reserve(assigned.size());
            for (const Partition& partition : assigned) indexes.push_back(partition.index);
            on_assigned(indexes);
          },
          std::move(listener.on_revoked)};
}

}  // namespace

Reader::Reader(Loop& loop, const Settings& settings, const std::string& group,
               const std::string& topic, Listener listener)
    : topic_{topic}, group_{loop, settings, group, {topic}, by_index(std::move(listener))} {}

void Reader::read_from(const std::map<std::int32_t, std::int64_t>& offsets) {
  std::map<Partition, std::int64_t> named;
  for (const auto& [index, offset] : offsets) named[{topic_, index}] = offset;
  group_.read_from(named);
}

}  // namespace crosstalk::kafka
