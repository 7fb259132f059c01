// The native half of Incidents.java and Hangs.java. The tests find a line by its "at:" mark.

#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#define OWN_FRAME __attribute__((noinline, noclone))
// Keeps the call before it from becoming a jump.
#define STAY asm volatile("" ::: "memory")

int plantedCounter = 1234567;

namespace {

long* volatile badPlace = reinterpret_cast<long*>(0x1230);
void (*volatile noFunction)();
volatile int zero;
volatile int sink;
pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

}  // namespace

__attribute__((always_inline)) inline void storeInline(long* place, long value) {
  *static_cast<volatile long*>(place) = value;  // at: store
}

OWN_FRAME void storeAnswer(long* place, int answer, const char* label) {
  storeInline(place, answer);  // at: inlined call
  sink = label[0];
}

template <class Key, class Value>
struct Table {
  OWN_FRAME void insert(void (*)(int)) { *static_cast<volatile long*>(badPlace) = 1; }
};

OWN_FRAME int divide(int number) { return number / zero; }
OWN_FRAME void trap() { __builtin_trap(); }

OWN_FRAME void callNull() {
  noFunction();
  STAY;
}

OWN_FRAME void readShrunkFile() {
  const int file = open("shrinking.bin", O_RDWR | O_CREAT, 0600);
  sink = ftruncate(file, 1 << 16);
  const auto* bytes = static_cast<volatile char*>(mmap(0, 1 << 16, PROT_READ, MAP_SHARED, file, 0));
  sink = ftruncate(file, 0);
  sink = bytes[0x2000];
}

OWN_FRAME int descend(int depth);
OWN_FRAME int ascend(int depth) {
  sink = descend(depth + 1);
  return depth;
}
int descend(int depth) {
  volatile char room[40] = {};
  if (zero != 0) return 0;
  sink = ascend(depth + 1);
  return room[0];
}

OWN_FRAME void freeTwice() {
  void* volatile block = malloc(24);
  free(block);
  free(block);
  STAY;
}

OWN_FRAME void freeNoBlock() {
  static long words[8];
  void* volatile block = words + 4;
  free(block);
  STAY;
}

OWN_FRAME void checkBalance(int balance) { assert(balance > 0 && "overdrawn"); }

OWN_FRAME void smashStack() {
  char small[8];
  char* volatile target = small;
  memset(target, 'x', 9 + zero);
  STAY;
}

OWN_FRAME void giveUp() { abort(); }

struct LedgerError : std::exception {
  const char* what() const noexcept override { return "the ledger is closed"; }
};

OWN_FRAME void throwStandard() { throw std::out_of_range("no account 42"); }
OWN_FRAME void throwOwn() { throw LedgerError(); }
OWN_FRAME void throwNumber() { throw 7; }

OWN_FRAME void failWithConstant(JNIEnv* env) {
  env->FatalError("the cache is gone");
  STAY;
}

OWN_FRAME void failWithFormat(JNIEnv* env) {
  char message[64];
  snprintf(message, sizeof(message), "handle %d is stale", 17 + zero);
  env->FatalError(message);
  STAY;
}

OWN_FRAME void misuseJni(JNIEnv* env) {
  env->GetArrayLength(reinterpret_cast<jarray>(env->NewStringUTF("no array")));
  STAY;
}

OWN_FRAME void abortOnFault(int) { abort(); }
OWN_FRAME void abortOnFaultWithInfo(int, siginfo_t*, void*) { abort(); }

void installHandler(bool withInfo) {
  static char stack[1 << 18];
  const stack_t own{stack, 0, sizeof(stack)};
  struct sigaction action = {};
  action.sa_handler = abortOnFault;
  if (withInfo) {
    sigaltstack(&own, nullptr);
    action.sa_sigaction = abortOnFaultWithInfo;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  }
  sigaction(SIGSEGV, &action, nullptr);
}

OWN_FRAME void* foreignWorker(void* crashes) {
  if (crashes != nullptr) storeAnswer(badPlace, 42, "foreign");
  for (;;) pause();
}

OWN_FRAME void callBack(JNIEnv* env, jclass owner) {
  env->CallStaticVoidMethod(owner, env->GetStaticMethodID(owner, "calledBack", "()V"));
  STAY;
}

extern "C" {

void Java_Incidents_inC(JNIEnv* env, jclass owner, jstring name) {
  const std::string how = env->GetStringUTFChars(name, nullptr);
  pthread_t thread;
  if (how == "handler" || how == "handlerWithInfo") installHandler(how != "handler");
  if (how == "write" || how.find("handler") == 0) storeAnswer(badPlace, 42, "answer");  // at: call
  if (how == "template") Table<std::map<int, long>, void (*)(int)>().insert(nullptr);
  if (how == "divide") sink = divide(5 + zero);
  if (how == "trap") trap();
  if (how == "nullCall") callNull();
  if (how == "shrunkFile") readShrunkFile();
  if (how == "recursion") sink = descend(0);
  if (how == "doubleFree") freeTwice();
  if (how == "invalidFree") freeNoBlock();
  if (how == "assert") checkBalance(zero);
  if (how == "smash") smashStack();
  if (how == "abort") giveUp();
  if (how == "throwStandard") throwStandard();
  if (how == "throwOwn") throwOwn();
  if (how == "throwNumber") throwNumber();
  if (how == "fatalError") failWithConstant(env);
  if (how == "fatalErrorFormatted") failWithFormat(env);
  if (how == "misuseJni") misuseJni(env);
  if (how == "upcall") callBack(env, owner);
  if (how == "foreign" && pthread_create(&thread, nullptr, foreignWorker, &thread) == 0)
    pthread_join(thread, nullptr);
}

void Java_Hangs_lockMutex(JNIEnv*, jclass, jint number) {
  pthread_mutex_lock(&mutexes[number]);
  STAY;
}

void Java_Hangs_startForeignThread(JNIEnv*, jclass) {
  pthread_t thread;
  pthread_create(&thread, nullptr, foreignWorker, nullptr);
}

void Java_Hangs_stayCritical(JNIEnv* env, jclass, jintArray array, jint seconds) {
  void* elements = env->GetPrimitiveArrayCritical(array, nullptr);
  static_cast<volatile int*>(elements)[0] = 1;
  for (int left = seconds; left > 0; --left) sleep(1);
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

jint Agent_OnLoad(JavaVM*, char*, void*) {
  storeAnswer(badPlace, 42, "agent");
  STAY;
  return 0;
}

}  // extern "C"
