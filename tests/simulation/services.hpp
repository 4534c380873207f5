#pragma once

#include "crosstalk-manager/helm.hpp"
#include "simulation/premise.hpp"

// The product's services, as their main() would start them.
namespace crosstalk::sim {

inline const std::string store_address = "127.0.0.9";
std::string controller_address(int index);
protocol::StoreChannels store_channels();

StartService start_controller(const Premise& premise);
StartService start_consumer(const Premise& premise);
StartService start_aggregator(const Premise& premise);
StartService start_manager(const Premise& premise);
// All that it starts share one pair of files.
StartService start_store();

// Without its API and its console, and with campaigns that need no compiling.
class Manager : public Service {
 public:
  Manager(Host& host, const manager::Settings& settings);

  std::vector<std::string> problems() const override { return {}; }
  void drain(const Task& done) override { helm.steering().drain(done); }

  manager::Helm helm;

 private:
  void read_campaigns();

  Timer poll_;
};

}  // namespace crosstalk::sim
