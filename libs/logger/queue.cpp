#include "logger/queue.hpp"

#include <algorithm>
#include <cstring>

namespace crosstalk::logger {
namespace {

constexpr std::size_t block_size = 64 << 10;
constexpr std::size_t little = 4 << 20;

}  // namespace

bool Queue::push(const Record& record) {
  const std::size_t size = sizeof(WallTime) + record.channel.size() + record.fields.size() + 2;
  std::unique_lock lock{mutex_};
  if (closed_ || size_ >= size_max_) return false;
  const bool was_empty = blocks_.empty();
  if (was_empty || blocks_.back().size() + size > blocks_.back().capacity()) {
    blocks_.emplace_back().reserve(std::max(size, block_size));
  }
  blocks_.back().append(reinterpret_cast<const char*>(&record.arrived), sizeof(WallTime));
  append_line(blocks_.back(), record);
  size_ += size;
  lock.unlock();
  if (was_empty) wake_();
  return true;
}

bool Queue::wait_for_room(Duration patience) {
  std::unique_lock lock{mutex_};
  return shrunk_.wait_for(lock, patience, [this] { return size_ < std::min(little, size_max_); });
}

void Queue::close() {
  const std::scoped_lock lock{mutex_};
  closed_ = true;
}

bool Queue::take(const std::function<void(const Record&)>& visit) {
  std::unique_lock lock{mutex_};
  if (blocks_.empty()) return false;
  const std::string block = std::move(blocks_.front());
  blocks_.pop_front();
  size_ -= block.size();
  lock.unlock();
  shrunk_.notify_all();

  for (std::string_view rest = block; !rest.empty();) {
    std::int64_t arrived_ms = 0;
    std::memcpy(&arrived_ms, rest.data(), sizeof arrived_ms);
    rest.remove_prefix(sizeof arrived_ms);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    visit(Record::of_line(line, from_epoch_ms(arrived_ms)));
  }
  return true;
}

std::size_t Queue::size() const {
  const std::scoped_lock lock{mutex_};
  return size_;
}

}  // namespace crosstalk::logger
