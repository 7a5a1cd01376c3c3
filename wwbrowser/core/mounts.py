"""Detection of network file systems."""

from pathlib import Path

_NETWORK_FSTYPES = (
    *("nfs", "cifs", "smb", "afpfs", "webdav", "davfs", "9p", "afs", "ceph", "lustre", "gpfs", "beegfs"),
    *("fuse.sshfs", "fuse.rclone", "fuse.glusterfs"),
)


def is_on_network(path: Path) -> bool:
    """Return whether the resolved, absolute `path` is on a network file system."""
    import psutil

    if path.drive.startswith("\\\\"):
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    # Of two mounts on one directory, the later shadows the earlier.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return mount is not None and (mount.fstype.startswith(_NETWORK_FSTYPES) or "remote" in mount.opts.split(","))
