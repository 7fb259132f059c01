/* A JVMTI agent that tags the main thread with 4242, and has java.util.Vector redefined. */
#include <jvmti.h>

static void JNICALL onStart(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  jclass vector = (*jni)->FindClass(jni, "java/util/Vector");
  (*jvmti)->SetTag(jvmti, thread, 4242);
  (*jvmti)->RetransformClasses(jvmti, 1, &vector);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEnv* jvmti;
  jvmtiCapabilities wanted = {.can_tag_objects = 1, .can_retransform_classes = 1};
  jvmtiEventCallbacks callbacks = {.VMInit = onStart};
  return (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) ||
         (*jvmti)->AddCapabilities(jvmti, &wanted) ||
         (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
