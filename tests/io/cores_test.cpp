#include "io/cores.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "tests/support/scratch_folder.h"

namespace tokin {
namespace {

std::optional<int> quota_with(const std::map<std::string, std::string>& files) {
  const test::ScratchFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << '\n';
  }
  return core_quota(root.path());
}

TEST(CoreQuota, IsTheLeastOfTheGroupAndThoseAbove) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/slurm/job/step"},
                        {"sys/fs/cgroup/slurm/cpu.max", "800000 100000"},
                        {"sys/fs/cgroup/slurm/job/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000"}}),
            3);
}

TEST(CoreQuota, IsFoundInAContainerOfVersionOne) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            1);
}

TEST(CoreQuota, IsEmptyWithoutALimit) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/\n1:cpu:/"},
                        {"sys/fs/cgroup/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace tokin
