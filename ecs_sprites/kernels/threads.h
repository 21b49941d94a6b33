/* A pool of threads that never take the GIL. Waking one takes some microseconds; a new thread would mostly
 * start on its maker's core, and only once that had finished. Python's own locks serve on every system.
 */
#pragma once
#include <Python.h>
#include <string.h>
#include "spinning.h"

enum { MOST_THREADS = 64 };
/* A thread that is EXCUSED has been called, but the work was done before it woke. */
enum { ASLEEP, CALLED, EXCUSED, WORKING };

typedef void (*Work)(void *job, int thread, int start, int stop);

typedef struct {
    PyThread_type_lock wake, done;
    int state;
    int next, end, left; /* of its parts */
} __attribute__((aligned(64))) Worker;

static struct {
    Worker workers[MOST_THREADS]; /* the first is the caller's place */
    int started, is_busy; /* these two change only under the GIL */
    Work work; /* NULL tells the workers to end */
    void *job;
    int count, step, threads;
} pool;

static int change_state(Worker *worker, int from, int to) {
    return __atomic_compare_exchange_n(&worker->state, &from, to, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* A thread takes its own parts from the first on, since their memory is in its cache from the last call. Then
 * it takes the others' from the last back, so nobody waits for a thread that is slow to wake. */
static void take_parts(int thread) {
    for (int other = 0; other < pool.threads; other++) {
        Worker *owner = pool.workers + (thread + other) % pool.threads;
        while (__atomic_sub_fetch(&owner->left, 1, __ATOMIC_RELAXED) >= 0) {
            const int part = other ? __atomic_sub_fetch(&owner->end, 1, __ATOMIC_RELAXED) : owner->next++;
            const int start = part * pool.step, rest = pool.count - start;
            pool.work(pool.job, thread, start, start + (rest < pool.step ? rest : pool.step));
        }
    }
}

static void serve(void *given) {
    Worker *worker = given;
    for (int goes_on = 1; goes_on;) {
        PyThread_acquire_lock(worker->wake, WAIT_LOCK);
        int is_needed;
        while (!(is_needed = change_state(worker, CALLED, WORKING)))
            if (change_state(worker, EXCUSED, ASLEEP)) break;
        if (!is_needed) continue;
        if ((goes_on = pool.work != NULL)) take_parts(worker - pool.workers);
        publish(&worker->state, ASLEEP);
        PyThread_release_lock(worker->done);
    }
}

static PyThread_type_lock held_lock(void) {
    PyThread_type_lock lock = PyThread_allocate_lock();
    if (lock) PyThread_acquire_lock(lock, NOWAIT_LOCK);
    return lock;
}

/* False if there is none to be had, as in a browser. A place keeps its locks for the next worker. */
static int start_worker(Worker *worker) {
    if (!worker->wake) worker->wake = held_lock();
    if (!worker->done) worker->done = held_lock();
    return worker->wake && worker->done && PyThread_start_new_thread(serve, worker) != (unsigned long)-1;
}

static void call_worker(Worker *worker) {
    if (__atomic_exchange_n(&worker->state, CALLED, __ATOMIC_ACQ_REL) == ASLEEP)
        PyThread_release_lock(worker->wake);
}

static void wait_for(Worker *worker) {
    if (change_state(worker, CALLED, EXCUSED)) return;
    /* Its last part mostly ends sooner than this thread could wake again. */
    for (int n = 0; n < SPINS && read_shared(&worker->state) == WORKING; n++) spin(n);
    PyThread_acquire_lock(worker->done, WAIT_LOCK);
}

static void run_parts(Work work, void *job, int count, int step, int threads) {
    if (pool.is_busy) threads = 1; /* with another of Python's threads */
    while (pool.started + 1 < threads && start_worker(pool.workers + pool.started + 1)) pool.started++;
    if (threads > pool.started + 1) threads = pool.started + 1;
    if (threads > 1) pool.is_busy = 1;
    Py_BEGIN_ALLOW_THREADS
    if (threads > 1) {
        pool.work = work, pool.job = job, pool.count = count, pool.step = step, pool.threads = threads;
        for (long long n = 0, parts = (count - 1) / step + 1; n < threads; n++) {
            Worker *worker = pool.workers + n;
            worker->next = parts * n / threads, worker->end = parts * (n + 1) / threads;
            worker->left = worker->end - worker->next;
        }
        for (int n = 1; n < threads; n++) call_worker(pool.workers + n);
        take_parts(0);
        for (int n = 1; n < threads; n++) wait_for(pool.workers + n);
    } else {
        for (int start = 0; start < count; start += step)
            work(job, 0, start, count - start < step ? count : start + step);
    }
    Py_END_ALLOW_THREADS
    if (threads > 1) pool.is_busy = 0;
}

/* Python warns of a fork while there are threads. */
static void end_workers(void) {
    for (; pool.started && !pool.is_busy; pool.started--) {
        Worker *worker = pool.workers + pool.started;
        pool.work = NULL;
        call_worker(worker);
        PyThread_acquire_lock(worker->done, WAIT_LOCK);
    }
}

static void forget_workers(void) { memset(&pool, 0, sizeof pool); }
