/* A program that is no JVM, and dies as its argument says. */

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static sigjmp_buf recovery;
static int recovers;

static void on_fault(int number, siginfo_t* info, void* context) {
  if (recovers) siglongjmp(recovery, 1);
  abort();
}

/* The padding puts the signal's frame where no later call overwrites it. */
static void write_badly(void) {
  volatile char padding[16384];
  *(volatile char*)0x1230 = padding[0] = 1;
}

/* Its buffer still holds the frame of the signal that was recovered from. */
static void abort_later(void) {
  volatile char unused[65536];
  unused[0] = 1;
  abort();
}

static void call_null(void) { ((void (*volatile)(void))NULL)(); }

int main(int count, char** arguments) {
  if (strcmp(arguments[1], "null") == 0) call_null();
  recovers = strcmp(arguments[1], "recovered") == 0;
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  if (sigsetjmp(recovery, 1) == 0) write_badly();
  abort_later();
}
