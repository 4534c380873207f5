#pragma once

#include <memory>
#include <string>

#include "daemon/daemon.hpp"
#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {

// A machine with one service, which can be started, killed and started again.
class Daemon {
 public:
  Daemon(std::string name, std::string address, StartService start_service);
  Daemon(const Daemon&) = delete;
  ~Daemon();

  // Each of these does nothing if there is nothing to do.
  void start();
  void crash();
  void terminate();

  bool is_running() const { return running_ != nullptr; }
  bool is_awake() const { return is_running() && now() >= machine.frozen_until; }
  // These three need a running service.
  template <typename ServiceType>
  ServiceType& as() const {
    return static_cast<ServiceType&>(*running_->service);
  }
  void run(const Task& task) const { platform().run_as(running_->process, task); }
  void post(const std::string& path, const std::string& body, const http::Respond& respond) const;

  Machine machine;

 private:
  struct Running {
    Process& process;
    Loop loop;
    Metrics metrics;
    Access access;
    http::Router routes{access};
    Host host{loop, metrics, routes, access};
    std::unique_ptr<Service> service;
    bool is_draining = false;
  };

  void end();

  std::string address_;
  StartService start_service_;
  std::unique_ptr<Running> running_;
};

}  // namespace crosstalk::sim
