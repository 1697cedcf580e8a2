/* The inner loops of the hinge solvers, in a portable and an AVX2 form that round alike.
 *
 * The two searches find an argmax with `max` alone, by writing each value's index into the low
 * bits of its mantissa. That disturbs the choice by a relative 2e-12 and no stored number at all.
 * Their arrays are padded to a multiple of LANES.
 */
#ifndef KINSVM_KERNELS_H
#define KINSVM_KERNELS_H

#include <stdint.h>
#include <string.h>

#define LANES 8
#define INDEX_MASK 8191
#define FAR 1e100 /* stands in for infinity, which an index would turn into NaN */

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define prefetch(address) __builtin_prefetch(address)
#else
#define INLINE static inline
#define prefetch(address) ((void)0)
#endif

typedef struct {
    /* g += step * (b - a), then the argmax of g + barrier. */
    int (*move)(double *g, const double *a, const double *b, double step, const double *barrier,
                int n);
    /* The j with the largest gain (top - g_j)^2 / max(diagonal_j + own - 2 row_j, flat) among
     * g + barrier < top; the least g + barrier goes to *bottom. */
    int (*partner)(const double *g, const double *barrier, const double *diagonal,
                   const double *row, double top, double own, double flat, int n, double *bottom);
    void (*axpy)(double *y, double a, const double *x, int n);
    double (*dot)(const double *x, const double *y, int n);
    void (*rotate)(double *x, double *y, double cosine, double sine, int n);
} Kernels;

INLINE double larger(double a, double b) { return a > b ? a : b; }
INLINE double smaller(double a, double b) { return a < b ? a : b; }

INLINE double with_index(double value, int index) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & ~(uint64_t)INDEX_MASK) | (uint64_t)index;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

INLINE int index_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits & INDEX_MASK);
}

static int move_portable(double *g, const double *a, const double *b, double step,
                         const double *barrier, int n) {
    double best = -2 * FAR;
    for (int i = 0; i < n; i++) {
        g[i] += step * (b[i] - a[i]);
        best = larger(with_index(g[i] + barrier[i], i), best);
    }
    return index_of(best) % n;
}

static int partner_portable(const double *g, const double *barrier, const double *diagonal,
                            const double *row, double top, double own, double flat, int n,
                            double *bottom) {
    double best = 0, least = FAR;
    for (int i = 0; i < n; i++) {
        double level = g[i] + barrier[i];
        double slope = larger(top - level, 0);
        double curvature = larger((diagonal[i] + own) - (row[i] + row[i]), flat);
        least = smaller(level, least);
        best = larger(with_index(slope * slope / curvature, i), best);
    }
    *bottom = least;
    return index_of(best);
}

/* The compiler vectorises these three for whichever instructions ATTRIBUTES allows. */
#define DEFINE_VECTOR_KERNELS(SUFFIX, ATTRIBUTES)                                                \
    ATTRIBUTES static void axpy_##SUFFIX(double *__restrict y, double a,                         \
                                         const double *__restrict x, int n) {                    \
        for (int i = 0; i < n; i++) y[i] += a * x[i];                                            \
    }                                                                                            \
    ATTRIBUTES static double dot_##SUFFIX(const double *x, const double *y, int n) {             \
        double sums[LANES] = {0}, sum = 0;                                                       \
        for (; n >= LANES; n -= LANES, x += LANES, y += LANES)                                   \
            for (int lane = 0; lane < LANES; lane++) sums[lane] += x[lane] * y[lane];            \
        for (int i = 0; i < n; i++) sum += x[i] * y[i];                                          \
        return sum + (((sums[0] + sums[4]) + (sums[2] + sums[6])) +                              \
                      ((sums[1] + sums[5]) + (sums[3] + sums[7])));                              \
    }                                                                                            \
    ATTRIBUTES static void rotate_##SUFFIX(double *__restrict x, double *__restrict y,           \
                                           double cosine, double sine, int n) {                  \
        for (int i = 0; i < n; i++) {                                                            \
            double turned = cosine * x[i] + sine * y[i];                                         \
            y[i] = cosine * y[i] - sine * x[i];                                                  \
            x[i] = turned;                                                                       \
        }                                                                                        \
    }

DEFINE_VECTOR_KERNELS(portable, )

static const Kernels PORTABLE = {move_portable, partner_portable, axpy_portable, dot_portable,
                                 rotate_portable};

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))

AVX2 INLINE __m256d with_indices(__m256d values, __m256i indices) {
    __m256d mask = _mm256_castsi256_pd(_mm256_set1_epi64x(INDEX_MASK));
    return _mm256_or_pd(_mm256_andnot_pd(mask, values), _mm256_castsi256_pd(indices));
}

AVX2 INLINE double largest_lane(__m256d values) {
    __m128d half = _mm_max_pd(_mm256_castpd256_pd128(values), _mm256_extractf128_pd(values, 1));
    return _mm_cvtsd_f64(_mm_max_sd(half, _mm_unpackhi_pd(half, half)));
}

AVX2 static int move_avx2(double *g, const double *a, const double *b, double step,
                          const double *barrier, int n) {
    __m256d best = _mm256_set1_pd(-2 * FAR);
    __m256i indices = _mm256_setr_epi64x(0, 1, 2, 3);
    for (int i = 0; i < n; i += 4, indices += 4) {
        __m256d change = _mm256_loadu_pd(b + i) - _mm256_loadu_pd(a + i);
        __m256d moved = _mm256_loadu_pd(g + i) + step * change;
        _mm256_storeu_pd(g + i, moved);
        best = _mm256_max_pd(with_indices(moved + _mm256_loadu_pd(barrier + i), indices), best);
    }
    return index_of(largest_lane(best)) % n;
}

AVX2 static int partner_avx2(const double *g, const double *barrier, const double *diagonal,
                             const double *row, double top, double own, double flat, int n,
                             double *bottom) {
    __m256d zero = _mm256_setzero_pd(), best = zero, least = _mm256_set1_pd(FAR);
    __m256i indices = _mm256_setr_epi64x(0, 1, 2, 3);
    for (int i = 0; i < n; i += 4, indices += 4) {
        __m256d level = _mm256_loadu_pd(g + i) + _mm256_loadu_pd(barrier + i);
        __m256d slope = _mm256_max_pd(top - level, zero);
        __m256d cross = _mm256_loadu_pd(row + i);
        __m256d curvature = _mm256_max_pd((_mm256_loadu_pd(diagonal + i) + own) - (cross + cross),
                                          _mm256_set1_pd(flat));
        least = _mm256_min_pd(level, least);
        best = _mm256_max_pd(with_indices(slope * slope / curvature, indices), best);
    }
    *bottom = -largest_lane(-least);
    return index_of(largest_lane(best));
}

DEFINE_VECTOR_KERNELS(avx2, AVX2)

static const Kernels VECTORISED = {move_avx2, partner_avx2, axpy_avx2, dot_avx2, rotate_avx2};

static inline const Kernels *choose_kernels(int portable) {
    return !portable && __builtin_cpu_supports("avx2") ? &VECTORISED : &PORTABLE;
}
#else
static inline const Kernels *choose_kernels(int portable) { return &PORTABLE; }
#endif

#endif
