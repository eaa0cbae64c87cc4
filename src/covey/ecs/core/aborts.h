/* A call that comes back from abort(), which raises SIGABRT on the thread that calls it. */

#include <stdint.h>

typedef uintptr_t (*Callee)(uintptr_t, uintptr_t, uintptr_t);

#if defined(_WIN32) || defined(__EMSCRIPTEN__) /* Rust ends the process there without a signal. */

static void begin_catching_aborts(void) {}
static void end_catching_aborts(void) {}

static int call_catching_abort(uintptr_t f, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t *out) {
    *out = ((Callee)f)(a, b, c);
    return 1;
}

#else

#include <setjmp.h>
#include <signal.h>

static _Thread_local sigjmp_buf *volatile caller;
static struct sigaction usual_action;
static int calls_under_way; /* The GIL guards it. */

static void on_abort(int number) {
    if (caller) siglongjmp(*caller, 1);
    sigaction(number, &usual_action, NULL); /* It comes from another thread, and is meant. */
    raise(number);
}

static void begin_catching_aborts(void) {
    struct sigaction action = {.sa_handler = on_abort, .sa_flags = SA_NODEFER};
    sigemptyset(&action.sa_mask);
    if (calls_under_way++ == 0) sigaction(SIGABRT, &action, &usual_action);
}

static void end_catching_aborts(void) {
    if (--calls_under_way == 0) sigaction(SIGABRT, &usual_action, NULL);
}

static int call_catching_abort(uintptr_t f, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t *out) {
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        caller = NULL;
        return 0;
    }
    caller = &here;
    *out = ((Callee)f)(a, b, c);
    caller = NULL;
    return 1;
}

#endif
