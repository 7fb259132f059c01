#pragma once

#include <string_view>

// Short crash logs in the forms of other systems and releases.
namespace jddr::test {

constexpr std::string_view kWindowsErrorLog = R"(#
# A fatal error has been detected by the Java Runtime Environment:
#
#  EXCEPTION_ACCESS_VIOLATION (0xc0000005) at pc=0x00007ffb10001234, pid=4120, tid=0x0000000000001a2c
#
# JRE version: OpenJDK Runtime Environment (8.0_392-b08) (build 1.8.0_392-b08)
# Java VM: OpenJDK 64-Bit Server VM (25.392-b08 mixed mode windows-amd64 compressed oops)

Current thread (0x000001c000a01000):  JavaThread "till "3"" daemon [_thread_in_native, id=6700, stack(0x00000040a0000000,0x00000040a0100000)]

siginfo: ExceptionCode=0xc0000005, reading address 0x0000000000000018

Registers:
RAX=0x0000000000000000, R8 =0x000000000000002a, RSP=0x00000040a00ff000
RIP=0x00007ffb10001234, EFLAGS=0x0000000000010246

Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
C  [shop.dll+0x1234]
C  0x000001c002018c47

Java frames: (J=compiled Java code, j=interpreted, Vv=VM code)
j  shop.Till.scan(J)I+0
J 812% C2 shop.Till.serve()V (40 bytes) @ 0x000001c002100000 [0x000001c0020fff00+0x100]
v  ~StubRoutines::call_stub

Heap:
 PSYoungGen      total 38400K, used 1996K

Internal exceptions (1 events):
Event: 1,250 Thread 0x000001c000a01000 Exception <a 'java/io/IOException': hunter2>

Dynamic libraries:
0x00007ffb10000000 - 0x00007ffb10020000 )"
                                              "\t"
                                              R"(C:\Program Files\Shop\shop.dll

jvm_args: -Xmx1g -XX:+UseParallelGC
java_command: shop.Main

vm_info: OpenJDK 64-Bit Server VM (25.392-b08) for windows-amd64 JRE (1.8.0_392-b08), built on Oct 18 2023
)";

constexpr std::string_view kMacErrorLog = R"(#
# A fatal error has been detected by the Java Runtime Environment:
#
#  SIGBUS (0xa) at pc=0x0000000104a02000, pid=911, tid=8707
#
# JRE version: OpenJDK Runtime Environment (21.0.2+13) (build 21.0.2+13-LTS)
# Java VM: OpenJDK 64-Bit Server VM (21.0.2+13-LTS, mixed mode, tiered, compressed oops, g1 gc, bsd-aarch64)

Current thread (0x0000000150008200):  JavaThread "main"  [_thread_in_native, id=8707, stack(0x000000016b000000,0x000000016b203000) (2060K)]

Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
C  [libshop.dylib+0x2000]  void shop::Till<int (*)(int)>::scan<char>(char const*) const+0x10
j  shop.Till.scan(J)I+0 shop@1.0

siginfo: si_signo: 10 (SIGBUS), si_code: 1 (BUS_ADRALN), si_addr: 0x0000000104b00001

END.
)";

constexpr std::string_view kDeadlockedJavacore = R"(0SECTION       TITLE subcomponent dump routine
1TISIGINFO     Dump Event "user" (00004000) received
1TIDATETIMEUTC Date: 2026/01/02 at 00:00:01:000 (UTC)
1TINANOTIME    System nanotime: 12000000000
2XHOSLEVEL     OS Level         : Linux 6.1
3XHCPUARCH       Architecture   : amd64
1CIJAVAVERSION JRE 21 Linux amd64-64 (build 21.0.11+7)
1CISTARTNANO   JVM start nanotime: 2000000000
2CIUSERARG               -Xgcpolicy:balanced
3STHSTTYPE     23:59:59:000000000 GMT j9mm.134 -   Allocation failure end
1XMTHDINFO     Thread Details
3XMTHREADINFO      "a" J9VMThread:0x0000000000162C00, omrthread_t:0x1, java/lang/Thread:0x00000000FFFC7DB8, state:P, rawStateValue:0x80, prio=5
3XMJAVALTHREAD            (java/lang/Thread getId:0x15, isDaemon:false)
3XMTHREADINFO1            (native thread ID:0x1E31, native priority:0x5)
3XMTHREADBLOCK     Parked on: java/util/concurrent/locks/ReentrantLock$NonfairSync@0x00000000FFF9C2D0 Owned by: "b" (J9VMThread:0x00000000001A6E00, java/lang/Thread:0x00000000FFFD3380)
4XESTACKTRACE                at shop/Bank.debit(Bank.java:30(Compiled Code))
5XESTACKTRACE                   (entered lock: java/lang/Object@0x00000000FFF9C1D0, entry count: 1)
3XMTHREADINFO      "b" J9VMThread:0x00000000001A6E00, omrthread_t:0x2, java/lang/Thread:0x00000000FFFD3380, state:B, rawStateValue:0x2, prio=5
3XMTHREADINFO1            (native thread ID:0x1E32, native priority:0x5)
3XMTHREADBLOCK     Blocked on: java/lang/Object@0x00000000FFF9C1D0 Owned by: "a" (J9VMThread:0x0000000000162C00, java/lang/Thread:0x00000000FFFC7DB8)
4XESTACKTRACE                at shop/Bank.credit(Bank.java:50)
NULL           ---------------------- END OF DUMP -------------------------------------
)";

}  // namespace jddr::test
