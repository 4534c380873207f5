#include "lease_keeper.hpp"

#include "daemon/file.hpp"
#include "file.hpp"

namespace crosstalk::store {
namespace {

Lease load(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  return Lease::load(path, read_file(path), read_clocks().steady);
}

}  // namespace

LeaseKeeper::LeaseKeeper(Host& host, std::uint16_t port, std::filesystem::path path,
                         Task on_request)
    : path_{std::move(path)},
      on_request_{std::move(on_request)},
      lease_{load(path_)},
      held_{host.metrics.gauge("store_lease_held", "1 while a manager holds the lease.")},
      lapsed_{host.metrics.gauge("store_lease_lapsed",
                                 "1 while bidders are stopped for want of a manager.")},
      link_{host.loop,
            {host.listen, port},
            host.access,
            std::bind_front(&LeaseKeeper::answer, this)} {}

void LeaseKeeper::answer(const std::string& peer, std::string_view message) {
  const auto request = protocol::decode_lease_request(message);
  const SteadyTime now = read_clocks().steady;
  const auto answer = request ? lease_.answer(*request, now) : protocol::LeaseAnswer{};
  link_.send(peer, protocol::encode(answer));
  tick(now);
  on_request_();
}

void LeaseKeeper::tick(SteadyTime now) {
  const Lease::State state = lease_.state(now);
  if (state == Lease::State::never_held) return;
  const bool held = state == Lease::State::held;
  held_.Set(held ? 1 : 0);
  lapsed_.Set(held ? 0 : 1);

  if (std::string contents = lease_.save(now); contents != saved_) {
    saved_ = std::move(contents);
    if (held) {
      log::info("Manager {} holds the lease", lease_.holder());
    } else {
      log::warn(
          "No manager holds the lease, so bidders are being stopped. To go back to the Java "
          "manager, stop this store and delete {}",
          path_.string());
    }
  } else if (!save_failed_.exchange(false)) {
    return;
  }
  saver_.post([this, contents = saved_] { save(contents); });
}

void LeaseKeeper::save(const std::string& contents) {
  try {
    File draft = File::open_empty(with_suffix(path_, ".new"));
    draft.append(contents);
    draft.replace(path_);
    outage_.recovered();
  } catch (const std::system_error& failure) {
    outage_.failed(failure.what());
    save_failed_ = true;
  }
}

}  // namespace crosstalk::store
