// Without the thread, a backlog's memory is kept for as long as the daemon is idle. With one arena,
// what a reader frees is what librdkafka gets next.
extern "C" const char* const malloc_conf =
    "background_thread:true,max_background_threads:1,narenas:1";
