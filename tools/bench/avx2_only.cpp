// Makes a program on x86-64 Linux see a processor with AVX2, but no AVX-512, VNNI or AMX. `./dev bench --avx2-only`
// names it in LD_AUDIT, so that it runs before any library chooses its code. It has the kernel turn each CPUID
// instruction into a signal, and answers with fewer features.

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

namespace {

/// GCC and Clang have different names for these.
constexpr unsigned kAmxBits = (1U << 22) | (1U << 24) | (1U << 25);

bool allow_cpuid(bool allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed ? 1L : 0L) == 0; }

void answer_cpuid(int number, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (info->si_code != SI_KERNEL || std::memcmp(reinterpret_cast<void*>(registers[REG_RIP]), "\x0f\xa2", 2) != 0) {
    std::signal(number, SIG_DFL);
    return;
  }
  const auto leaf = static_cast<unsigned>(registers[REG_RAX]), subleaf = static_cast<unsigned>(registers[REG_RCX]);
  unsigned a = 0, b = 0, c = 0, d = 0;
  allow_cpuid(true);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(false);
  if (leaf == 7 && subleaf == 0) {
    b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ);
    d &= ~(bit_AVX512VP2INTERSECT | bit_AVX512FP16 | kAmxBits);
  } else if (leaf == 7) {
    // AVX-VNNI and all that is newer.
    a = b = c = d = 0;
  }
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

}  // namespace

extern "C" unsigned la_version(unsigned version) {
  struct sigaction action{};
  action.sa_sigaction = answer_cpuid;
  action.sa_flags = SA_SIGINFO;
  if (sigaction(SIGSEGV, &action, nullptr) != 0 || !allow_cpuid(false)) {
    std::perror("This processor or kernel cannot hide instructions from a program");
    _exit(1);
  }
  return version;
}
