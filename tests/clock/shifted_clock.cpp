// Sets one daemon's wall clock off by the seconds that the file `clock-shift` holds. Unlike
// libfaketime, it leaves alone the clocks by which the C libraries wait.
#include <chrono>
#include <ctime>
#include <fstream>

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  seconds::rep shift = 0;
  std::ifstream{"clock-shift"} >> shift;
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time_point{seconds{time.tv_sec + shift} + nanoseconds{time.tv_nsec}};
}
