#include "model/kernels.h"

#include <array>

#ifdef __x86_64__
#include <cpuid.h>
#endif

// Only Highway's headers are used, since loading its library costs 3 ms a process. So there are
// no debug checks, which call into it, and the dispatch below is our own.
#define HWY_IS_DEBUG_BUILD 0
#define HWY_DISABLED_TARGETS \
  (HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)

#include "model/kernels_product-inl.h"

#if HWY_ONCE
namespace discern::model {
namespace {

constexpr Kernels kPortable = HWY_NAMESPACE::MakeKernels<HWY_NAMESPACE::Shorts>("portable int16");

#ifdef __x86_64__
constexpr Kernels kAvx512Bytes = N_AVX3::MakeKernels<N_AVX3::VnniBytes>("AVX-512 VNNI int8");
constexpr Kernels kAvx512Vnni = N_AVX3::MakeKernels<N_AVX3::VnniShorts>("AVX-512 VNNI int16");
constexpr Kernels kAvx512 = N_AVX3::MakeKernels<N_AVX3::Shorts>("AVX-512 int16");
constexpr Kernels kAvx2Bytes = N_AVX2::MakeKernels<N_AVX2::VnniBytes>("AVX-VNNI int8");
constexpr Kernels kAvx2Vnni = N_AVX2::MakeKernels<N_AVX2::VnniShorts>("AVX-VNNI int16");
constexpr Kernels kSsse3 = N_SSSE3::MakeKernels<N_SSSE3::Shorts>("SSSE3 int16");
constexpr Kernels kAvx2 = N_AVX2::MakeKernels<N_AVX2::Shorts>("AVX2 int16");

bool HasAvxVnni() {
  std::array<unsigned, 4> registers{};
  auto& [eax, ebx, ecx, edx] = registers;
  return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
}
#endif

}  // namespace

std::vector<const Kernels*> AvailableKernels([[maybe_unused]] Precision precision) {
  std::vector<const Kernels*> available;
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  const bool avx512_vnni = avx512 && __builtin_cpu_supports("avx512vnni");
  const bool avx2_vnni = avx2 && HasAvxVnni();
  if (avx512_vnni && precision == Precision::kFast) available.push_back(&kAvx512Bytes);
  if (avx2_vnni && precision == Precision::kFast) available.push_back(&kAvx2Bytes);
  if (avx512_vnni) available.push_back(&kAvx512Vnni);
  if (avx512) available.push_back(&kAvx512);
  if (avx2_vnni) available.push_back(&kAvx2Vnni);
  if (avx2) available.push_back(&kAvx2);
  if (__builtin_cpu_supports("ssse3")) available.push_back(&kSsse3);
#endif
  available.push_back(&kPortable);
  return available;
}

}  // namespace discern::model
#endif
