"""How much more memory this program may take."""

from pathlib import Path
from typing import NamedTuple


class _GroupFiles(NamedTuple):
    """Where Linux reports on a control group, which is how a container's memory is limited."""

    root: str
    limit: str
    usage: str
    # The line of memory.stat for cached files. They count as used, but give way when asked.
    cache: str


_CGROUP_V2 = _GroupFiles("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file")
_CGROUP_V1 = _GroupFiles(
    "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
)


def available_bytes(system_root: Path = Path("/")) -> int:
    """Return the machine's available memory, or less if a container or a batch job allows less."""
    # Imported here, since only `run` asks.
    import psutil

    amounts = [psutil.virtual_memory().available]
    for folder, files in _control_groups(system_root):
        limit = _read(folder / files.limit)
        if limit.isdigit():
            statistics = dict(map(str.split, _read(folder / "memory.stat").splitlines()))
            used = int(_read(folder / files.usage) or 0) - int(statistics.get(files.cache, 0))
            amounts.append(max(0, int(limit) - used))
    return int(min(amounts))


def _control_groups(system_root: Path) -> list[tuple[Path, _GroupFiles]]:
    """List the folders of this process's group and of those above it, any of which may limit it."""
    groups = []
    for line in _read(system_root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            files = _CGROUP_V1 if controllers else _CGROUP_V2
            group = Path(name.lstrip("/"))
            groups += [(system_root / files.root / path, files) for path in [group, *group.parents]]
    return groups


def _read(path: Path) -> str:
    """Return a small file's text, or nothing if this system has no such file."""
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""
