"""One file that holds a whole site, and that restores onto either database."""

from norms_site.backups.restoring import restore_backup
from norms_site.backups.writing import write_backup

__all__ = ["restore_backup", "write_backup"]
