/* The native half of Crash.java. It needs no jni.h, as it uses nothing of the VM's. */

#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline)) static void store_answer(volatile int64_t* place) { *place = 42; }

void Java_Crash_writeInC(void* env, void* class, int64_t address) {
  store_answer((int64_t*)(intptr_t)address);
}

void Java_Crash_abortInC(void* env, void* class) { abort(); }
