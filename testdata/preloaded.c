/* Preloaded into a JVM, it brings about what no option does. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The compiler's thread faults as -XX:+PrintCompilation announces one method. */
ssize_t write(int file, const void* text, size_t bytes) {
  static int faulted;
  static const char method[] = "hotSum";
  if (!faulted && memmem(text, bytes, method, sizeof(method) - 1) != NULL) {
    faulted = 1;
    *(volatile long*)0x1230 = 0;
  }
  return syscall(SYS_write, file, text, bytes);
}

/* The machine has no room for a heap that grows by much. */
void* mmap(void* place, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (bytes >= 64 << 20 && (flags & MAP_FIXED) && (protection & PROT_WRITE)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  return (void*)syscall(SYS_mmap, place, bytes, protection, flags, file, offset);
}

void* mmap64(void* place, size_t bytes, int protection, int flags, int file, off64_t offset) {
  return mmap(place, bytes, protection, flags, file, offset);
}

/* A container's limit of 1 GiB, in either version of cgroups. */
FILE* fopen(const char* path, const char* mode) {
  static char limit[] = "1073741824\n";
  if (strstr(path, "/memory.limit_in_bytes") != NULL || strstr(path, "/memory.max") != NULL)
    return fmemopen(limit, sizeof(limit) - 1, "r");
  FILE* (*real)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen");
  return real(path, mode);
}

FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }
