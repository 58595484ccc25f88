"""A real Slurm of one node, on loopback, with all its files in one folder. It needs root."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

CONFIGURATION = """\
ClusterName=tokin
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES
"""


def can_run_slurm():
    """The daemons listen on the address of the host's name."""
    has_programs = all(map(shutil.which, ("munged", "slurmctld", "slurmd", "sbatch")))
    return has_programs and os.geteuid() == 0 and socket.gethostbyname(socket.gethostname()) == "127.0.0.1"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def wait_until(is_ready, what):
    for _ in range(600):
        if is_ready():
            return
        time.sleep(0.1)
    raise TimeoutError(what)


@contextmanager
def slurm_cluster(folder):
    """Yields the value for SLURM_CONF."""
    configuration = folder / "slurm.conf"
    host = socket.gethostname().partition(".")[0]
    configuration.write_text(CONFIGURATION.format(host=host, ports=free_ports(2), folder=folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    environment = os.environ | {"SLURM_CONF": str(configuration)}

    def start(*command):
        log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
        daemon = stack.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
        stack.callback(daemon.terminate)

    def is_idle():
        return subprocess.run(["sinfo", "-h", "-o", "%t"], env=environment, capture_output=True).stdout == b"idle\n"

    with ExitStack() as stack:
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists, "munged did not start")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(is_idle, f"Slurm did not start; see the logs in {folder}")
        yield str(configuration)
