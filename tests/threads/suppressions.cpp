// Debian's libraries are not instrumented. ThreadSanitizer sees their calls of malloc, memcpy and
// free, but not the atomic instructions that order those calls:
//
// - libzmq hands its queues' chunks and its messages from thread to thread by atomic exchange.
// - librdkafka frees a fetch's buffer on whichever thread takes its atomic count to zero.
//
// This hides only those direct calls. Our code is still checked where a library calls it.
extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libzmq.so\n"
         "called_from_lib:librdkafka.so\n";
}
