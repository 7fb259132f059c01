/* A program that is no launcher, with a JVM inside. Its arguments are libjvm and the VM's options. */

#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>

int main(int count, char** words) {
  jint (*create)(JavaVM**, void**, void*) = dlsym(dlopen(words[1], RTLD_NOW), "JNI_CreateJavaVM");
  JavaVMOption options[] = {{"-Xmx24m"}, {"-Xss512k"}};
  JavaVMInitArgs arguments = {JNI_VERSION_1_8, 2, options, JNI_FALSE};
  JavaVM* vm;
  void* env;
  if (create(&vm, &env, &arguments) != JNI_OK) return 1;
  puts("READY");
  fflush(stdout);
  return getchar();
}
