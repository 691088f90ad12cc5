"""What a worker may touch, on Linux. It is prepared once, and entered by each forked worker.

Files are closed off by Landlock, or by a chroot when root has no Landlock. Everything else is
closed off by an allowlist of system calls.
"""

import ctypes
import errno
import fcntl
import os
import shutil
import signal
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np

_NOBODY = 65534
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2

_ALLOWED_CALLS = """
    access brk clock_getres clock_gettime clock_nanosleep close dup dup2 dup3 exit exit_group
    faccessat faccessat2 fstat fsync ftruncate futex getcwd getdents64 getegid geteuid getgid getpid
    getrandom getrusage gettid gettimeofday getuid lseek lstat madvise mmap mprotect mremap munmap
    nanosleep newfstatat poll ppoll pread64 pselect6 read readlink readlinkat readv rename renameat
    restart_syscall rmdir rseq rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity
    sched_yield select set_robust_list sigaltstack stat statx time times uname unlink unlinkat write
    writev
"""

_libc = ctypes.CDLL(None, use_errno=True)


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def prepare(kind: str, scratch: Path, library_path: list[str]) -> Callable[[], None]:
    """The function that confines its caller for good. Raises `OSError` if the machine cannot."""
    program = _system_call_filter()
    readable = _python_files(library_path)
    close_files = (_landlock if kind == "landlock" else _jail)(readable, scratch, library_path)

    def enter() -> None:
        close_files()
        die_with_parent()  # Again, because a change of user clears it.
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))

    return enter


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _prctl(option: int, second: int, third: int = 0) -> None:
    if _libc.prctl(option, *map(ctypes.c_ulong, (second, third, 0, 0))):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _python_files(library_path: list[str]) -> list[Path]:
    """The standard library and NumPy, without the other packages that may lie inside or beside."""
    paths = [
        child
        for folder in map(Path, library_path)
        if folder.is_dir()
        for child in folder.iterdir()
        if not child.name.endswith("-packages") and not child.is_symlink()
    ]
    numpy = Path(np.__file__).parent
    return [*paths, *(path for path in (numpy, numpy.with_name("numpy.libs")) if path.exists())]


def _shared_libraries() -> list[Path]:
    """What an extension module of the standard library may load when it is first imported."""
    multiarch = sysconfig.get_config_var("MULTIARCH") or "."
    folders = {
        "/lib64",
        "/usr/lib64",
        "/usr/lib",
        f"/usr/lib/{multiarch}",
        f"{sys.base_prefix}/lib",
    }
    paths = [Path("/etc/ld.so.cache"), Path("/dev/urandom")]
    for folder in filter(Path.is_dir, map(Path, sorted(folders))):
        names = os.listdir(folder)  # noqa: PTH208 - thousands of names, few of them wanted.
        if any(name.startswith("python") for name in names):
            paths += [folder / name for name in names if name.startswith("lib") and ".so" in name]
        else:
            paths.append(folder)
    return [path for path in paths if path.exists()]


def _landlock(readable: list[Path], scratch: Path, library_path: list[str]) -> Callable[[], None]:
    from landlock import FSAccess, Ruleset

    ruleset = Ruleset()
    ruleset.allow(*readable, *_shared_libraries(), rules=FSAccess.READ_FILE)
    listed = [Path(np.__file__).parent, *filter(Path.is_dir, map(Path, library_path))]
    ruleset.allow(*listed, rules=FSAccess.READ_DIR)
    read_write = FSAccess.all_file() & ~FSAccess.EXECUTE
    ruleset.allow(os.devnull, rules=read_write)
    files = FSAccess.MAKE_REG | FSAccess.REMOVE_FILE
    folders = FSAccess.READ_DIR | FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR
    ruleset.allow(scratch, rules=read_write | files | folders)
    apply: Callable[[], None] = ruleset.apply
    return apply


def _jail(readable: list[Path], scratch: Path, library_path: list[str]) -> Callable[[], None]:
    """A copy of the readable files around the scratch folder, entered as nobody."""
    if os.geteuid() != 0:
        raise PermissionError(errno.EPERM, "a chroot needs root")
    # The jail has no system libraries, so whatever needs one is loaded now.
    for path in readable:
        if path.suffix == ".so" and not path.name.startswith(("_test", "xx")):
            with suppress(ImportError):
                import_module(path.name.partition(".")[0])
    root = scratch.parent
    unwanted = shutil.ignore_patterns("tests", "*.opt-?.pyc", "*.a")
    os.umask(0o022)
    for path in readable:
        copy = root / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            shutil.copyfile(path, copy)
        elif path.name not in ("test", "lib-dynload"):
            shutil.copytree(path, copy, ignore=unwanted, dirs_exist_ok=True)
    root.chmod(0o711)
    os.chown(scratch, _NOBODY, _NOBODY)

    def enter() -> None:
        os.chroot(root)
        os.chdir(f"/{scratch.name}")
        os.setgroups([])
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)

    return enter


def _system_call_filter() -> _FilterProgram:
    """Compiled here, because compiling it in each worker would cost more than the fork."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError) as error:
        raise OSError(errno.ENOSYS, "libseccomp is not installed") from error

    def bits(argument: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in _ALLOWED_CALLS.split():
        rules.add_rule(seccomp.ALLOW, name)
    # Before its third version, Landlock lets a read-only open truncate the file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(seccomp.ALLOW, name, bits(flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(seccomp.ALLOW, name, bits(flags, os.O_ACCMODE, mode))
    # A folder that the judge could not look into would hide files from its count.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        rules.add_rule(seccomp.ALLOW, name, bits(mode, 0o700, 0o700))
    # Other commands can signal a process, or lock a file against it.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # Threads, but no processes. The C library falls back from `clone3`, whose flags are hidden.
    rules.add_rule(seccomp.ALLOW, "clone", bits(0, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        instructions = file.read()
    return _FilterProgram(len(instructions) // 8, instructions)
