/* One circle against runs of others, eight at a time. Each lane sums by itself, so every processor agrees. */
#include <string.h>

typedef float Lanes __attribute__((vector_size(32)));
typedef int LaneMask __attribute__((vector_size(32)));

typedef struct {
    float x, y, radius;
    float heading_x, heading_y;
    float push_x, push_y, contacts, ahead, on_top; /* sums over the circles that it overlaps */
} Circle;

typedef struct {
    int start, end;
    float weight;
} Run;

#define SOON(address) __builtin_prefetch(address, 1)
#define LANE_SUM(v) (((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7])))
#define ONLY(mask, v) ((Lanes) ((LaneMask) (v) & (mask)))

/* The arrays must be readable for eight items past the end of any run. `own` is the circle's place in them. */
static inline void add_contacts(
    Circle *circle, int own, const Run *runs, int run_count, const float *xs, const float *ys, const float *radii
) {
    const LaneMask lane = {0, 1, 2, 3, 4, 5, 6, 7};
    const Lanes zero = {0};
    Lanes push_x = zero, push_y = zero, contacts = zero, ahead = zero, on_top = zero;
    for (int run = 0; run < run_count; run++) {
        const Lanes weights = zero + runs[run].weight;
        int at = runs[run].start;
        do {
            Lanes x, y, reach, length;
            memcpy(&x, xs + at, sizeof x);
            memcpy(&y, ys + at, sizeof y);
            memcpy(&reach, radii + at, sizeof reach);
            x = circle->x - x;
            y = circle->y - y;
            reach += circle->radius;
            const Lanes square = x * x + y * y;
            for (int n = 0; n < 8; n++) length[n] = __builtin_sqrtf(square[n]);
            const LaneMask meets = (lane + at < runs[run].end) & (lane + at != own) & (length < reach);
            const LaneMask is_apart = meets & (length > 1e-6f);
            /* How deep the overlap is, as a share of the reach, over the length. */
            const Lanes share = ONLY(is_apart, weights * (reach - length) / (length * reach));
            const Lanes towards = (x * circle->heading_x + y * circle->heading_y) * -share;
            push_x += x * reach * share;
            push_y += y * reach * share;
            ahead += ONLY(towards > 0, towards);
            contacts += ONLY(meets, weights);
            on_top += ONLY(meets & ~is_apart, weights * reach);
            at += 8;
        } while (at < runs[run].end);
    }
    circle->push_x += LANE_SUM(push_x);
    circle->push_y += LANE_SUM(push_y);
    circle->contacts += LANE_SUM(contacts);
    circle->ahead += LANE_SUM(ahead);
    circle->on_top += LANE_SUM(on_top);
}
