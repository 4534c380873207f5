#include "simulation/daemon.hpp"

#include "simulation/platform/kafka.hpp"
#include "simulation/platform/network.hpp"

namespace crosstalk::sim {

Daemon::Daemon(std::string name, std::string address, StartService start_service)
    : machine{std::move(name), between(1min, 1000h)},
      address_{std::move(address)},
      start_service_{std::move(start_service)} {}

Daemon::~Daemon() { end(); }

void Daemon::start() {
  if (is_running()) return;
  machine.frozen_until = {};
  Process& process = platform().spawn(machine);
  platform().run_as(process, [&] {
    trace("starts");
    running_.reset(new Running{process});
    running_->host.listen = address_;
    running_->service = start_service_(running_->host);
  });
}

void Daemon::crash() {
  if (!is_running()) return;
  run([] { trace("is gone"); });
  end();
  Network::get().reconnect();
  Kafka::get().rebalance_after(spread(100ms, 6s));
}

void Daemon::terminate() {
  if (!is_awake() || std::exchange(running_->is_draining, true)) return;
  const auto exit_after = [this, &process = running_->process](Duration delay) {
    platform().after(delay, [this, &process] {
      if (process.is_alive) crash();
    });
  };
  exit_after(10s);
  run([&] { running_->service->drain([exit_after] { exit_after(0ms); }); });
}

void Daemon::post(const std::string& path, const std::string& body,
                  const http::Respond& respond) const {
  run([&] { running_->routes.handle({.method = "POST", .path = path, .body = body}, respond); });
}

void Daemon::end() {
  if (!is_running()) return;
  running_->process.is_alive = false;  // First, so that no destructor has any effect.
  run([this] { running_.reset(); });
}

}  // namespace crosstalk::sim
