/* The native half of Held.java. */
#include <jni.h>

static jobject make(JNIEnv* env, const char* name) {
  return (*env)->AllocObject(env, (*env)->FindClass(env, name));
}

JNIEXPORT void JNICALL Java_Held_holdInNativeCode(JNIEnv* env, jclass held) {
  jobject global = make(env, "Held$JniGlobal");
  (*env)->NewGlobalRef(env, global);
  (*env)->DeleteLocalRef(env, global);

  jobject weak = make(env, "Held$DeadJniWeak");
  (*env)->NewWeakGlobalRef(env, weak);
  (*env)->DeleteLocalRef(env, weak);

  (*env)->MonitorEnter(env, make(env, "Held$LockedByJni"));
  make(env, "Held$JniLocalOfOuterFrame");
  (*env)->PushLocalFrame(env, 100);
  for (int i = 0; i < 40; ++i) (*env)->NewStringUTF(env, "more than one block holds");
  make(env, "Held$JniLocal");
  (*env)->CallStaticIntMethod(env, held, (*env)->GetStaticMethodID(env, held, "parkForEver", "()I"));
}
