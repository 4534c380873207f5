#include "results.hpp"

#include <fmt/core.h>

#include <random>

#include "kafka/cluster.hpp"

namespace crosstalk::aggregator {
namespace {

// A topic that is made anew and outgrows the old one between two fetches gives a reader no error.
// But Kafka drops a group's offsets with their topic.
void require_all(const kafka::Bookmarks& bookmarks) {
  for (const auto& [partition, bookmark] : bookmarks) {
    if (bookmark.offset >= 0) continue;
    throw std::runtime_error{fmt::format(
        "Partition {} was made anew, so it is summed from its start. Its open windows are lost",
        partition.index)};
  }
}

}  // namespace

void Results::create_topics(Done done) {
  attempt(
      [this] {
        kafka::Cluster cluster{job_.kafka};
        for (const Job::Topic& topic : {job_.input, job_.output}) {
          cluster.create_topic(topic.name, job_.topic_properties, topic.partitions);
        }
      },
      std::move(done));
}

void Results::recall(const kafka::GroupReader& reader, std::vector<kafka::Partition> partitions,
                     std::shared_ptr<kafka::Bookmarks> bookmarks, Done done) {
  attempt([&reader, partitions = std::move(partitions),
           bookmarks = std::move(bookmarks)] { *bookmarks = reader.committed(partitions); },
          std::move(done));
}

void Results::store(const kafka::GroupReader& reader, std::vector<windows::Window> closed,
                    kafka::Bookmarks bookmarks, std::vector<kafka::Partition> marked, Done done) {
  attempt(
      [this, &reader, closed = std::move(closed), bookmarks = std::move(bookmarks),
       marked = std::move(marked), member = reader.membership()] {
        require_all(reader.committed(marked));
        if (!writer_) {
          // The group fences off former owners, so the id need only be unique.
          std::random_device chance;
          writer_.emplace(job_.kafka,
                          fmt::format("{}-{:08x}{:08x}", job_.kafka.properties.at("group.id"),
                                      chance(), chance()));
        }
        for (const windows::Window& window : closed) {
          job_.format->write(*writer_, job_.output.name, window);
        }
        writer_->commit(member, bookmarks);
      },
      std::move(done));
}

void Results::attempt(Task work, Done done) {
  worker_.post([this, work = std::move(work), done = std::move(done)] {
    std::string failure;
    try {
      work();
    } catch (const std::runtime_error& error) {
      failure = error.what();
      writer_.reset();
    }
    loop_.post([done, failure] { done(failure); });
  });
}

}  // namespace crosstalk::aggregator
