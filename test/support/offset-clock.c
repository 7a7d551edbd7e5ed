// Preloaded into PostgreSQL, this adds some seconds to its wall clock. They are the target of the symbolic link
// OFFSET_LINK, which a test can replace in one step.
//
// PostgreSQL reads the clock in signal handlers, so nothing here may allocate or keep state. libfaketime does both: it
// corrupts a busy server's heap, and shows handlers the real time.
#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static struct timespec offset_time(void) {
  int saved_errno = errno;
  char seconds[24] = {0};
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (readlink(OFFSET_LINK, seconds, sizeof seconds - 1) > 0) now.tv_sec += atol(seconds);
  errno = saved_errno;
  return now;
}

int gettimeofday(struct timeval *restrict result, void *restrict zone) {
  struct timespec now = offset_time();
  result->tv_sec = now.tv_sec;
  result->tv_usec = now.tv_nsec / 1000;
  return 0;
}

time_t time(time_t *result) {
  time_t now = offset_time().tv_sec;
  if (result) *result = now;
  return now;
}
