/* A Vulkan driver in front of the one at REAL. It loses its first device in the call that the
   variable FAILING_CALL names. From then on all that a lost device fails, fails. */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void *Word;
typedef int (*Call)(Word, Word, Word, Word, Word, Word);
typedef void *(*LookUp)(Word, const char *);

static int is_lost;
static Word first_device, first_queue;
static LookUp look_up_in_device;

static int fails(const char *name, Word owner) {
    const char *chosen = getenv("FAILING_CALL");
    if (owner != first_device && owner != first_queue) return 0;
    return is_lost |= chosen && !strcmp(chosen, name);
}

#define CALLS(X) X(vkQueueSubmit) X(vkQueuePresentKHR) X(vkAcquireNextImageKHR) X(vkWaitForFences) \
    X(vkWaitSemaphores) X(vkGetSemaphoreCounterValue) X(vkGetFenceStatus) X(vkDeviceWaitIdle)
#define DEFINE(name) static Call real_##name; \
    static int name(Word a, Word b, Word c, Word d, Word e, Word f) { \
        return fails(#name, a) ? -4 /* VK_ERROR_DEVICE_LOST */ : real_##name(a, b, c, d, e, f); }
#define REPLACE(name) if (found && !strcmp(wanted, #name)) return real_##name = found, name;
CALLS(DEFINE)

static void *device_function(Word device, const char *wanted) {
    void *found = look_up_in_device(device, wanted);
    if (!first_device) {
        first_device = device;
        ((Call)look_up_in_device(device, "vkGetDeviceQueue"))(device, 0, 0, &first_queue, 0, 0);
    }
    CALLS(REPLACE)
    return found;
}

static void *real(const char *name) { return dlsym(dlopen(REAL, RTLD_NOW), name); }

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
    return ((int (*)(unsigned *))real(__func__))(version);
}

void *vk_icdGetInstanceProcAddr(Word instance, const char *wanted) {
    void *found = ((LookUp)real(__func__))(instance, wanted);
    if (!found || strcmp(wanted, "vkGetDeviceProcAddr")) return found;
    look_up_in_device = found;
    return device_function;
}
