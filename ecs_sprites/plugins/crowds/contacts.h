/* One circle against runs of others, eight at a time. Each lane sums by itself, so every processor agrees. */
#include <string.h>

typedef float Lanes __attribute__((vector_size(32)));
typedef int LaneMask __attribute__((vector_size(32)));
typedef float Four __attribute__((vector_size(16)));

typedef struct {
    float x, y, radius;
    float heading_x, heading_y;
    float rank; /* how far it has to go, made negative in a tight place; 0 if that is not known */
    int party; /* the same for all that make for one goal; 0 if that is not known */
    unsigned char stalls; /* how many checks in a row have found it trying to walk, and getting nowhere */
    unsigned char is_bulky; /* it walks and is solid, with a box that reaches beyond its circle in a queue */
    short queue; /* of those that it queues behind: 1 for each that is stuck, and 2 for any other */
    float push_x, push_y, contacts, ahead, on_top; /* sums over the circles that it overlaps */
    float crossing, aside; /* and over those that it has to get past: as `ahead`, and that times its offset */
    float offset; /* and over those that it queues behind */
} Circle;

typedef struct {
    int start, end;
    float weight;
} Run;

/* The circles in the order of their cells. Unless some may have to pass each other,
   `parties` is NULL and the headings are not set. The radii of those that are stuck are negative. */
typedef struct {
    float *xs, *ys, *radii, *ranks, *heading_xs, *heading_ys;
    int *parties;
} Columns;

static const float FURTHEST = 1e9f, TINY = 1e-3f, BRAKING = 3, FRICTION = 0.04f, DAMPING = 0.5f, SWERVE = 0.4f;
static const float HEAD_ON = -0.9f; /* the cosine between two headings */
static const float HEADWAY = 0.1f; /* a walker stalls until it gets as far as so many seconds should take it */
static const float SQUEEZE = 0.7f; /* the share of their radii by which those that are stuck keep apart */
static const float LEVEL = 0.125f; /* a lead of less than this share of their distance counts as none */

#define SOON(address) __builtin_prefetch(address, 1)
#define HALVED(v) ((Four) {v[0], v[1], v[2], v[3]} + (Four) {v[4], v[5], v[6], v[7]})
#define PAIRED(a, b) ((Four) {a[0], b[0], a[1], b[1]} + (Four) {a[2], b[2], a[3], b[3]})
#define ONLY(mask, v) ((Lanes) ((LaneMask) (v) & (mask)))
#define EITHER(mask, a, b) ((Lanes) (((LaneMask) (a) & (mask)) | ((LaneMask) (b) & ~(mask))))
#define ABS(v) ONLY(0x7FFFFFFF, v)

/* The sum of each one's lanes. */
static inline Four sums(Four a, Four b, Four c, Four d) {
    const Four ab = PAIRED(a, b), cd = PAIRED(c, d);
    return (Four) {ab[0], ab[1], cd[0], cd[1]} + (Four) {ab[2], ab[3], cd[2], cd[3]};
}

/* The arrays must be readable for eight items past the end of any run. `own` is the circle's place in them.
   If it touches one that is stuck, or one on its very spot, this adds nothing and gives 0. */
static inline __attribute__((always_inline)) int add_contacts(
    Circle *circle, int own, const Run *runs, int run_count, const Columns *all, int may_cross
) {
    const LaneMask lane = {0, 1, 2, 3, 4, 5, 6, 7};
    const Lanes zero = {0};
    const int is_ranked = -(circle->rank != 0), is_tight = -(circle->rank < 0);
    const float own_rank = __builtin_fabsf(circle->rank);
    Lanes push_x = zero, push_y = zero, contacts = zero, ahead = zero, crossing = zero, aside = zero;
    for (int run = 0; run < run_count; run++) {
        const Lanes weights = zero + runs[run].weight;
        int at = runs[run].start;
        do {
            Lanes x, y, radius, length, rank;
            memcpy(&x, all->xs + at, sizeof x);
            memcpy(&y, all->ys + at, sizeof y);
            memcpy(&radius, all->radii + at, sizeof radius);
            memcpy(&rank, all->ranks + at, sizeof rank);
            x = circle->x - x;
            y = circle->y - y;
            const Lanes square = x * x + y * y, reach = ABS(radius) + circle->radius;
            for (int n = 0; n < 8; n++) length[n] = __builtin_sqrtf(square[n]);
            const LaneMask meets = (lane + at < runs[run].end) & (lane + at != own) & (length < reach);
            const Lanes onwards = x * circle->heading_x + y * circle->heading_y;
            /* As in `_touch`. */
            const LaneMask takes_turns = ((rank < 0) | is_tight) & (rank != 0) & is_ranked;
            const LaneMask is_later = (ABS(rank) < own_rank) | ((ABS(rank) == own_rank) & (lane + at < own));
            const Lanes yields = EITHER(takes_turns, ONLY(is_later, weights + weights), weights);
            /* How deep the overlap is, as a share of the reach, over the length. The division need not wait for the root. */
            const Lanes share = ONLY(meets, yields / (square * reach) * (length * (reach - length)));
            const Lanes towards = ONLY(onwards < 0, onwards * -share);
            push_x += x * reach * share;
            push_y += y * reach * share;
            ahead += towards;
            contacts += ONLY(meets, (LaneMask) yields | (radius < 0) | (square <= 1e-12f)); /* NaN for those */
            if (may_cross) {
                Lanes heading_x, heading_y;
                LaneMask party;
                memcpy(&heading_x, all->heading_xs + at, sizeof heading_x);
                memcpy(&heading_y, all->heading_ys + at, sizeof heading_y);
                memcpy(&party, all->parties + at, sizeof party);
                const LaneMask walks = (heading_x != 0) | (heading_y != 0);
                const LaneMask is_oncoming = heading_x * circle->heading_x + heading_y * circle->heading_y < HEAD_ON;
                const Lanes weight = ONLY(circle->party ? walks & (party != circle->party) : is_oncoming, towards);
                crossing += weight;
                aside += weight * (y * circle->heading_x - x * circle->heading_y);
            }
            at += 8;
        } while (at < runs[run].end);
    }
    const Four first = sums(HALVED(push_x), HALVED(push_y), HALVED(contacts), HALVED(ahead));
    if (first[2] != first[2]) return 0;
    circle->push_x += first[0];
    circle->push_y += first[1];
    circle->contacts += first[2];
    circle->ahead += first[3];
    if (may_cross) {
        const Four second = sums(HALVED(crossing), HALVED(aside), HALVED(zero), HALVED(zero));
        circle->crossing += second[0];
        circle->aside += second[1];
    }
    return 1;
}
