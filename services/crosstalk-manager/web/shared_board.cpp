#include "shared_board.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::manager {
namespace {

constexpr std::size_t backlog_size_max = 256 << 10;
constexpr Duration draining_time = 20ms;

}  // namespace

void SharedBoard::publish() {
  if (viewers_.empty() || !is_filled_) return forget_changes();
  const std::string changes = take_changes();
  if (!changes.empty()) viewers_.send_all(name_, changes);
}

void SharedBoard::introduce(const Viewers::Socket& socket) {
  newcomers_.push_back({socket});
  introduce_some();
}

void SharedBoard::set_filled() {
  if (!std::exchange(is_filled_, true)) introduce_some();
}

void SharedBoard::introduce_some() {
  std::erase_if(newcomers_, [](const Newcomer& each) { return !each.socket->is_open(); });
  if (!is_filled_ || newcomers_.empty()) return;
  const auto ready = std::ranges::find_if(newcomers_, [](const Newcomer& each) {
    return each.socket->backlog_size() < backlog_size_max;
  });
  timer_.after(ready == newcomers_.end() ? draining_time : 0ms, [this] { introduce_some(); });
  if (ready == newcomers_.end()) return;

  if (!ready->ids) ready->ids = ids();
  const std::span unsent = std::span{*ready->ids}.subspan(ready->sent_count);
  const std::span rows = unsent.first(std::min(unsent.size(), rows_per_turn));
  ready->socket->send(Viewers::frame(name_, json_of(rows)));
  ready->sent_count += rows.size();
  if (rows.size() < unsent.size()) return;
  ready->socket->send(Viewers::frame("complete", '"' + name_ + '"'));
  newcomers_.erase(ready);
}

}  // namespace crosstalk::manager
